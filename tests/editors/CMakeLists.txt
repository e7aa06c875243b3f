# The other tests here need editors, and scripts/editors runs them.
evq_host_only()
include(../codegen/Pytest.cmake)
evq_add_pytest(evqc_lsp test_server.py test_completion.py test_rename.py)
