"""What a model is shown of an operation."""

import gc
import weakref

import toolcut
from tests.support.specs import obj, openapi, operation, parameter, ref
from toolcut.schema.portable import portability_faults


def only_tool(load, described, method="post", **spec):
    [tool] = load(openapi({"/a": {method: described}}, **spec)).tools
    assert portability_faults(tool.name, tool.description, tool.input_schema) == []
    return tool


def test_markup_and_links_go_and_warnings_stay(load):
    filler = " ".join(f"Sentence {word} is mere padding for the reader." for word in "abcdefghijklmnop")
    text = f"<p>Erases the **whole** [shelf](https://x.test/a).</p> Learn more [here](https://x.test). {filler}"
    tool = only_tool(load, operation("wipeShelf", summary="Wipe", description=f"{text}\n\n> [!WARNING]\n> No undo."))
    assert tool.description.startswith("Wipe. Erases the whole shelf. Sentence a")
    assert "Warning: No undo." in tool.description and len(tool.description) < 400


def test_boilerplate_that_repeats_across_operations_goes(load):
    paths = {
        f"/{noun}": {
            "get": operation(f"get_{noun}", description=f"Gets a {noun}. Tokens need the `read:{noun}` scope.")
        }
        for noun in ("cup", "pot", "jar", "tin", "mug", "urn")
    }
    assert load(openapi(paths)).tools[0].description == "Gets a cup. Level 1: reads."


def test_every_argument_has_a_description_and_keeps_units_enums_and_defaults(load):
    long = "The wait. " + "It has a long history that nobody needs to read about. " * 8 + "In milliseconds."
    mode = {"type": "string", "enum": ["fast", "slow"], "default": "slow"}
    parameters = parameter("wait", schema="integer", description=long), parameter("runMode", schema=mode)
    shown = only_tool(load, operation("startRun", *parameters)).input_schema["properties"]
    assert shown["wait"]["description"].endswith("In milliseconds.") and len(shown["wait"]["description"]) < 300
    assert shown["run_mode"] == {**mode, "description": "Run mode (string)."}


def test_all_of_is_merged_and_a_closed_parent_does_not_forbid_the_childs_fields(api, load):
    schemas = {
        "Base": {**obj(["id"], id={"type": "string", "readOnly": True}, name="string"), "additionalProperties": False}
    }
    body = {"allOf": [ref("Base"), obj(["name"], size="integer")]}
    tools = load(openapi({"/a": {"post": operation("addA", body=body)}}, schemas=schemas), approve=lambda _: True)
    schema = tools.tools[0].input_schema
    assert (list(schema["properties"]), schema["required"]) == (["name", "size"], ["name"])
    assert tools.call_sync("add_a", {"name": "n", "size": 2}).status == "ok"


def test_a_union_body_loses_no_variant_and_is_validated_by_its_discriminator(api, load):
    schemas = {
        "Cat": obj(["kind", "lives"], kind="string", lives="integer"),
        "Dog": obj(["kind", "bark"], kind="string", bark="string"),
    }
    mapping = {"cat": "#/components/schemas/Cat", "dog": "Dog"}
    body = {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind", "mapping": mapping}}
    tools = load(openapi({"/a": {"post": operation("addPet", body=body)}}, schemas=schemas), approve=lambda _: True)
    [tool] = tools.tools
    assert (list(tool.input_schema["properties"]), tool.input_schema["required"]) == (
        ["kind", "lives", "bark"],
        ["kind"],
    )
    assert tool.input_schema["properties"]["kind"]["enum"] == ["cat", "dog"]
    assert "kind=cat + lives; kind=dog + bark" in tool.description
    assert "bark is required" in tools.call_sync("add_pet", {"kind": "dog", "lives": 9}).error["message"]
    assert tools.call_sync("add_pet", {"kind": "dog", "bark": "loud"}).status == "ok"


def test_a_union_of_an_object_and_an_array_takes_either(api, load):
    body = {"oneOf": [obj(labels={"type": "array", "items": {"type": "string"}}), {"type": "array"}]}
    tools = load(openapi({"/a": {"post": operation("addA", body=body)}}), approve=lambda _: True)
    tools.call_sync("add_a", {"labels": ["x"]})
    tools.call_sync("add_a", {"body": ["y"]})
    assert "not both" in tools.call_sync("add_a", {"labels": ["x"], "body": ["y"]}).error["message"]
    assert [seen.json for seen in api.seen] == [{"labels": ["x"]}, ["y"]]


def test_one_of_that_means_either_key_refuses_both(api, load):
    body = {**obj(url="string"), "oneOf": [{"required": ["url"]}, {"required": ["text"]}]}
    tools = load(openapi({"/a": {"post": operation("addA", body=body)}}), approve=lambda _: True)
    assert "Needs one of: url; text" in tools.call_sync("add_a", {"url": "u", "text": "t"}).error["message"]
    assert tools.call_sync("add_a", {"url": "u"}).status == "ok"


def test_recursion_is_cut_and_told_in_prose(load):
    schemas = {"Node": obj(name="string", children={"type": "array", "items": ref("Node")})}
    tool = only_tool(load, operation("addTree", body=obj(root=ref("Node"))), schemas=schemas)
    assert "Same shape" in tool.input_schema["properties"]["root"]["properties"]["children"]["items"]["description"]


def test_a_deep_optional_object_is_summarized_and_the_validation_error_spells_it_out(load):
    wide = obj(**{f"setting_{number}": {"type": "integer", "minimum": 1} for number in range(40)})
    tools = load(openapi({"/a": {"post": operation("addA", body=obj(first=wide, second=wide))}}))
    shown = tools.tools[0].input_schema["properties"]["first"]
    assert "properties" not in shown and "setting_0" in shown["description"]
    assert "describe_tool" in [each["name"] for each in tools.definitions()]
    error = tools.call_sync("add_a", {"first": {"setting_39": 0}}).error
    assert error["message"].startswith("first.setting_39:")
    assert error["details"]["schemas"]["first"]["properties"]["setting_39"] == {"type": "integer", "minimum": 1}


def test_sloppy_keywords_neither_break_the_definition_nor_refuse_good_values(api, load):
    body = obj(
        count={"type": "Int", "enum": ["1", "2"], "minimum": "0", "required": True},
        tags={"type": "array", "enum": ["a", "b"]},
        word={"type": "string", "pattern": "/^[a-z]+$/i"},
        code={"type": "string", "pattern": "([a-z"},
        extra=obj(**{"@type": "string", "page[size]": {"type": "array"}}),
    )
    assert only_tool(load, operation("addA", body=body)).input_schema["required"] == ["count"]
    tools = load(openapi({"/a": {"post": operation("addA", body=body)}}), approve=lambda _: True)
    assert (
        tools.call_sync("add_a", {"count": 2, "tags": ["a"], "code": "!", "word": "Ab", "extra": {"@type": "t"}}).status
        == "ok"
    )


def test_a_toolset_that_is_dropped_frees_its_description():
    tools = toolcut.load(openapi({"/things": {"get": operation("listThings")}}), base_url="http://127.0.0.1")
    tools.definitions()
    description = weakref.ref(tools.apis[0].api)
    del tools
    gc.collect()
    assert description() is None
