"""What a model is told about an API whose names it cannot guess."""

import json

import pytest

from tests.support.specs import obj, openapi, operation, parameter

PARTS = obj(wireGauge={"enum": ["fine", "coarse"]}, turns="integer", sleeve=obj(colour="string"))
SPOOL = obj(id="integer", name="string", grade={"type": "string", "enum": ["a", "b"]}, winding=PARTS)
NOUNS = ["spool", "bobbin", "heddle", "reed", "shuttle", "treadle", "warpBeam", "pirn"]


def mill(patch_type="application/json", entity=SPOOL):
    paths, key = {}, parameter("id", "path", "integer")
    for noun in NOUNS:
        name = noun[0].upper() + noun[1:]
        changes = {"body": obj(name="string", winding=PARTS), "media_type": patch_type}
        paths[f"/v2/{noun}s"] = {
            "get": operation(f"roll{name}", parameter("grade"), returns={"type": "array", "items": entity}),
            "post": operation(f"mint{name}", body=obj(name="string")),
        }
        paths[f"/v2/{noun}s/{{id}}"] = {
            "get": operation(f"peek{name}", key, returns=entity),
            "patch": operation(f"amend{name}", key, **changes),
            "delete": operation(f"scrap{name}", key),
        }
    return openapi(paths)


def about_search(toolset):
    return toolset.definitions("mcp")[0]["description"]


def search(toolset, query):
    return toolset.call_sync("search_tools", {"query": query}).data.splitlines()


def test_the_nouns_and_the_pattern_of_names_are_listed(load):
    nouns = "spool bobbin heddle reed shuttle treadle warp_beam pirn"
    names = "list=roll_X get=peek_X create=mint_X amend_X scrap_X"
    assert about_search(load(mill())).endswith(f" Nouns: {nouns}. Names: {names}.")


def test_a_pattern_is_told_only_for_the_kinds_of_tool_that_keep_to_it(load):
    described = mill()
    for noun, verb in zip(NOUNS, ["drop", "burn", "shed", "void"], strict=False):
        described["paths"][f"/v2/{noun}s/{{id}}"]["delete"]["operationId"] = f"{verb}_{noun}"
    assert about_search(load(described)).endswith(" create=mint_X amend_X.")


def test_only_the_nouns_in_scope_are_listed(load):
    toolset = load(mill(), listing="search", scopes={"winding": ["*_spool"]})
    assert about_search(toolset.scoped("winding")).endswith(" Nouns: spool.")


def test_the_nouns_follow_a_reload(load, tmp_path):
    file = tmp_path / "api.json"
    file.write_text(json.dumps(mill()))
    toolset = load(file)
    assert "heddle" in about_search(toolset)
    paths = {path: item for path, item in mill()["paths"].items() if "heddle" not in path}
    file.write_text(json.dumps(openapi(paths)))
    toolset.refresh()
    assert "bobbin" in about_search(toolset) and "heddle" not in about_search(toolset)


def test_many_nouns_are_cut_and_say_so(load):
    both = {"get": operation(None), "post": operation(None)}
    told = about_search(load(openapi({f"/widget{n}s": both for n in range(200)})))
    assert told.endswith("…") and len(told) < 200


def test_a_bare_noun_gives_its_list_with_every_field_and_names_the_rest(load):
    signature, also = search(load(mill()), "bobbin")
    fields = "id name grade:a|b winding:{wireGauge:fine|coarse turns sleeve:{colour}}"
    assert signature.startswith("roll_bobbin(") and f" -> [{{{fields}}}]" in signature
    assert set(also.removeprefix("# also: ").split(", ")) == {f"{v}_bobbin" for v in ("mint", "peek", "amend", "scrap")}


def test_inner_fields_are_spelled_as_a_script_gets_them(load, api):
    api.answer(lambda request: [{"id": 1, "name": "n", "winding": {"wireGauge": "fine", "turns": 2}}])
    toolset = load(mill())
    keys = toolset.call_sync("run_script", {"code": "list((await roll_spool())[0]['winding'])"}).data
    assert f"winding:{{{keys[0]}:fine|coarse" in search(toolset, "spool")[0]


@pytest.mark.parametrize(("query", "first"), [("update heddle", "amend_heddle"), ("delete a heddle", "scrap_heddle")])
def test_a_search_for_a_write_has_the_list_of_its_noun(load, query, first):
    lines = search(load(mill()), query)
    assert lines[0].startswith(f"{first}(") and lines[1:] == ["# also: roll_heddle"]


def test_a_list_that_comes_by_post_is_found_and_its_verb_is_no_noun(load):
    described = mill()
    for noun in NOUNS:
        listing = described["paths"][f"/v2/{noun}s"].pop("get") | {"operationId": f"read_{noun}s"}
        described["paths"][f"/v2/{noun}s/filter"] = {"post": listing | {"summary": f"Read {noun}s"}}
        described["paths"][f"/v2/{noun}s/count"] = {"post": operation(f"count_{noun}s")}
    toolset = load(described)
    assert search(toolset, "delete reed")[1:] == ["# also: read_reeds"]
    assert "Nouns: spool bobbin " in about_search(toolset)


def test_adding_to_a_thing_changes_it_and_adding_a_thing_makes_one(load):
    described = mill()
    for path, item in described["paths"].items():
        if "post" in item:
            item["post"]["summary"] = f"Create a {path.rpartition('/')[2][:-1]}"
    toolset = load(described)
    assert search(toolset, "add a name to a spool")[0].startswith("amend_spool(")
    assert search(toolset, "add a spool")[0].startswith("mint_spool(")


def test_a_write_whose_name_hides_its_verb_is_summarized(load):
    described = mill()
    action = operation("waveOffSpool", parameter("id", "path"), summary="Dispatch a spool", returns=SPOOL)
    described["paths"]["/v2/spools/{id}/dispatch"] = {"post": action}
    described["paths"]["/v2/spools/{id}"]["delete"]["summary"] = "Delete a spool"
    toolset = load(described)
    assert search(toolset, "dispatch spool")[0].startswith("wave_off_spool(id)  # Dispatch a spool; ")
    assert search(toolset, "delete spool")[0] == "scrap_spool(id:int)  # destructive"
    assert search(toolset, ["spool", "reed"])[-1].startswith("# also: wave_off_spool, amend_spool, ")


@pytest.mark.parametrize(("filtered", "field"), [(["a", "b"], " grade "), (["a", "b", "any"], " grade:a|b ")])
def test_a_field_lists_its_values_unless_its_filter_has_the_same(load, filtered, field):
    described = mill()
    described["paths"]["/v2/spools"]["get"]["parameters"][0]["schema"]["enum"] = filtered
    arguments, _, shape = search(load(described), "list spools")[0].partition(" -> ")
    assert f"grade?:{'|'.join(filtered)}" in arguments and field in shape


def test_a_list_is_spelled_out_once_among_several_queries(load):
    lines = search(load(mill()), ["update reed", "list reeds"])
    assert [line.partition("(")[0] for line in lines] == ["amend_reed", "roll_reed"]


def test_a_large_entity_shows_the_field_that_is_asked_for(load):
    wide = obj(
        id="integer",
        **{f"field_{letter}": "string" for letter in "abcdefghijklmnopqrstuvwxyz"},
        yarn_tension_grams="number",
    )
    toolset = load(mill(entity=wide))
    assert "tension" not in search(toolset, "list spools")[0]
    assert "yarn_tension_grams …}]" in search(toolset, "list spools tension")[0]


@pytest.mark.parametrize(
    ("media_type", "note"),
    [("application/json", "send objects whole"), ("application/merge-patch+json", "objects merge")],
)
def test_a_patch_says_what_becomes_of_a_nested_object(load, media_type, note):
    assert search(load(mill(media_type)), "update spool")[0].endswith(note)
