cmake_minimum_required(VERSION 3.29)
project(steelyard VERSION 0.1.0 LANGUAGES CXX)

set(STEELYARD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
# The program finds its libraries, those loaded on first use too, with no environment activated.
set(CMAKE_BUILD_RPATH ${CMAKE_PREFIX_PATH}/lib ${CMAKE_PREFIX_PATH}/lib/mariadb)
if(LINUX)
  set(CMAKE_LINKER_TYPE MOLD)
  add_link_options(LINKER:--as-needed,--disable-new-dtags)
endif()

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(STEELYARD_SANITIZE)
  add_compile_options(-g1 -fsanitize=${STEELYARD_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${STEELYARD_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

# A stage is a folder of src/. It can include only itself and the stages that it is declared to use.
function(stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  set(headers ${CMAKE_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/src/${name} ${headers}/${name} SYMBOLIC)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

stage(base fmt::fmt Threads::Threads ${YAML_LIBRARY} ${UTF8PROC_LIBRARY})
stage(result base)
stage(warehouse result ${CMAKE_DL_LIBS})

find_package(GTest REQUIRED)
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.cpp)
add_executable(unit_tests ${unit_tests})
# Tests take longer to optimize than to run.
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE STEELYARD_ROOT="${CMAKE_SOURCE_DIR}")
target_link_libraries(unit_tests warehouse base GTest::gtest_main)
