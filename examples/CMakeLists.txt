# Builds the C examples as any other project would: against an installed Quarkline, or with
# -DQUARKLINE_GIT_URL=... against one that is fetched and built along with them.
cmake_minimum_required(VERSION 3.22)
project(QuarklineExamples LANGUAGES C)

set(QUARKLINE_GIT_URL "" CACHE STRING "Where to fetch Quarkline from")
set(QUARKLINE_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
if(QUARKLINE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Quarkline GIT_REPOSITORY ${QUARKLINE_GIT_URL} GIT_TAG ${QUARKLINE_GIT_TAG})
    FetchContent_MakeAvailable(Quarkline)
else()
    find_package(Quarkline 0.3 REQUIRED)
endif()

foreach(example propagator monitor)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE Quarkline::quarkline)
endforeach()
