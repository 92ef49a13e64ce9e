-- The twin of `modulefile`, for Lmod, which cannot read Tcl from a path with a space.
whatis("Tests GPU communication under a matrix of launch configurations")
help("Start with `launchmatrix init` or `man launchmatrix`. Load the MPI that it was built with too.")

local file = subprocess("readlink -f '" .. myFileName():gsub("'", "'\\''") .. "'")
local prefix = file:match("^(.*)/share/modulefiles/launchmatrix/")
if not prefix then
  LmodError("This modulefile finds launchmatrix from its own place. Link to it instead of copying it.")
end

prepend_path("PATH", prefix .. "/bin")
if os.getenv("MANPATH") then
  prepend_path("MANPATH", prefix .. "/share/man")
end
prepend_path("XDG_DATA_DIRS", prefix .. "/share")
append_path("XDG_DATA_DIRS", "/usr/local/share:/usr/share")
