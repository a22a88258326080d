# Removes `stamp` if a generated file is gone, so that the build runs bngen again.
file(READ "${stamp}.files" files)
foreach(path IN LISTS files)
    if(NOT EXISTS "${path}")
        file(REMOVE "${stamp}")
    endif()
endforeach()
