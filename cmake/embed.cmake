# Run with `cmake -P`. Writes OUTPUT, the C++ definition of get_built_in_files(), from FILES under ROOT.
set(rows "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH path ${ROOT} ${file})
  string(APPEND rows "      {\"${path}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"flitwise/config/built_in_files.hpp\"

std::span<const flitwise::BuiltInFile> flitwise::get_built_in_files() {
  static constexpr BuiltInFile files[] = {
${rows}  };
  return files;
}
")
