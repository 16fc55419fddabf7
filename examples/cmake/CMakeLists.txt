cmake_minimum_required(VERSION 3.18)
project(multiple C)

find_program(MUMFORD mumford REQUIRED)

# The kernel is generated again whenever the curve's file changes.
set(kernel ${CMAKE_CURRENT_BINARY_DIR}/kernel)
add_custom_command(
    OUTPUT ${kernel}/jac.c ${kernel}/jac.h ${kernel}/jac.json
    COMMAND ${MUMFORD} generate ${CMAKE_CURRENT_SOURCE_DIR}/curve.toml -o ${kernel} --prefix jac
            --only from_seed,mul_vartime,encode
    DEPENDS curve.toml ${MUMFORD}
    VERBATIM)

add_executable(multiple main.c ${kernel}/jac.c ${kernel}/jac.h)
target_include_directories(multiple PRIVATE ${kernel})
