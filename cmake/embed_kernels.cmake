# Writes OUTPUT, a C++ file that holds the text of each kernel file in FOLDER.
file(GLOB files "${FOLDER}/*.cl")
set(entries "")
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" text)
  string(APPEND entries "      {\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"gpu/program.hpp\"

std::span<const sparsum::gpu::KernelFile> sparsum::gpu::kernel_files() {
  static constexpr KernelFile files[] = {
${entries}  };
  return files;
}
")
