#include <cstdio>

#include "packaging/describe.hpp"
#include "support/files.hpp"

int main(int argc, char** argv) {
  using namespace launchmatrix;
  try {
    if (argc != 3) throw std::invalid_argument("give the packaging folder, and the folder to write to");
    const fs::path from = argv[1];
    const fs::path to = argv[2];
    const auto commands = command_help(*command_line_definition());
    write_file(to / "launchmatrix.1", man_page(commands));
    write_file(to / "launchmatrix.bash", bash_completion(commands, read_file(from / "completion.bash")));
    write_file(to / "matrix.schema.json", matrix_schema(read_file(from / "schema.json")));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "describe: %s\n", error.what());
    return 1;
  }
}
