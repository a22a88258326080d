# A library, from `library`, `prefix`, `folder`, `sources`, `assembly`, `kind` and `optimization`.
add_library(${library} ${kind} ${sources})
target_compile_features(${library} PRIVATE c_std_99)
target_include_directories(${library} PUBLIC "$<BUILD_INTERFACE:${folder}>")
# Each target has its own file, since their private names are the same.
set_target_properties(${library} PROPERTIES UNITY_BUILD OFF)

# MSVC cannot assemble these, and takes the portable C.
if(assembly AND NOT CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    # The C compiler assembles them, so that they see the same flags and macros as the C files.
    set_source_files_properties(${assembly} PROPERTIES LANGUAGE C)
    if(NOT MSVC)
        set_source_files_properties(${assembly} PROPERTIES COMPILE_OPTIONS "-x;assembler-with-cpp")
    endif()
    target_sources(${library} PRIVATE ${assembly})
endif()

if(NOT MSVC)
    # A section for each function and table, so that the linker can drop what is unused.
    target_compile_options(${library} PRIVATE -ffunction-sections -fdata-sections)
    # With no build type CMake asks for no optimisation. A level of the user's own wins.
    if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
        target_compile_options(${library} BEFORE PRIVATE $<$<CONFIG:>:${optimization}>)
    endif()
endif()

if(kind STREQUAL "SHARED")
    # The sources hide all but the API. On Windows a list does that.
    set_target_properties(${library} PROPERTIES
        C_VISIBILITY_PRESET default WINDOWS_EXPORT_ALL_SYMBOLS OFF)
    if(WIN32 OR CYGWIN)
        target_sources(${library} PRIVATE "${folder}/${prefix}.def")
    endif()
endif()
