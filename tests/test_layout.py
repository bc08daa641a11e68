import grimp

from stock import ROOT


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("coopbench", *(each.name for each in ROOT.glob("plugins/coopbench_*")), cache_dir=None)
    imports = [(one, other) for one in graph.modules for other in graph.find_modules_directly_imported_by(one)]
    assert len(imports) > 500
    assert [(one, other) for one, other in imports if graph.chain_exists(other, one)] == []
