set(LAUNCHMATRIX_PYTHON python3 CACHE STRING "A Python that has pytest")

# One test for each file of pytest tests in tests/`folder`, since the tests of a file share their Slurm clusters.
function(launchmatrix_pytest_files folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${folder}.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${LAUNCHMATRIX_PYTHON} -m pytest ${file} -q -rs --tb=short -p no:cacheprovider
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} ENVIRONMENT LAUNCHMATRIX_BIN=${PROJECT_BINARY_DIR}/bin)
  endforeach()
endfunction()
