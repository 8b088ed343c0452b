add_library(mock_driver MODULE mock.c)

add_executable(test_driver test.c)
target_link_libraries(test_driver PRIVATE test_support)
target_compile_definitions(test_driver PRIVATE MOCK_DRIVER="$<TARGET_FILE:mock_driver>")
add_dependencies(test_driver mock_driver rastrum_app)
add_test(NAME test_driver COMMAND test_driver)
set_tests_properties(test_driver PROPERTIES ENVIRONMENT RASTRUM_PROGRAM=$<TARGET_FILE:rastrum_app>)

add_executable(test_cuda_context context.c)
target_link_libraries(test_cuda_context PRIVATE test_support)
add_test(NAME test_cuda_context COMMAND test_cuda_context)
set_tests_properties(test_cuda_context PROPERTIES SKIP_RETURN_CODE 77)

add_executable(test_cuda_streams streams.c)
target_link_libraries(test_cuda_streams PRIVATE pipeline_tests)
add_test(NAME test_cuda_streams COMMAND test_cuda_streams)
set_tests_properties(test_cuda_streams PROPERTIES SKIP_RETURN_CODE 77 LABELS cuda)
