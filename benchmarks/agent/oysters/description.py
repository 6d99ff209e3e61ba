"""Tidewrack's resources, and the OpenAPI description that is made from them."""

from dataclasses import dataclass, field

from tests.support.specs import obj, openapi, operation, parameter, ref

PAGE_SIZE, LARGEST_PAGE = 25, 50
DATE = {"type": "string", "format": "date"}
TEXTS = {"type": "array", "items": {"type": "string"}}


@dataclass
class Action:
    """A POST on one record. It stores its `inputs`, which are all required, and the values in `sets`."""

    operation_id: str
    summary: str
    inputs: tuple = ()
    sets: dict = field(default_factory=dict)


@dataclass
class Resource:
    """A collection. The first of its `fields` names a record, and is unique."""

    noun: str
    about: str
    fields: dict
    filters: tuple = ()
    actions: dict = field(default_factory=dict)

    @property
    def label(self):
        return next(iter(self.fields))

    @property
    def editable(self):
        """The fields that a PATCH takes: not the label, and none that an action looks after."""
        reserved = {self.label, *(name for each in self.actions.values() for name in (*each.inputs, *each.sets))}
        return [name for name in self.fields if name not in reserved]


def _choice(values):
    return {"type": "string", "enum": values.split()}


def _minor(noun, about, **fields):
    """A resource that is there to make the API large. It starts with no records."""
    return Resource(noun, about, {"title": "string", **fields, "remarks": "string"})


RESOURCES = {
    "growers": Resource(
        "Grower",
        "a member farm of the cooperative",
        {
            "tradingName": "string",
            "standing": _choice("probation full lapsed"),
            "joinedOn": DATE,
            "contact": obj(email="string", phone="string", prefersSms="boolean"),
            "certifications": TEXTS,
        },
        ("standing",),
    ),
    "leases": Resource(
        "Lease",
        "a licensed plot of seabed",
        {
            "plotCode": "string",
            "growerRef": "string",
            "estuary": "string",
            "hectares": "number",
            "waterClass": _choice("A B C"),
            "expiresOn": DATE,
            "access": _choice("open closed"),
            "closureReason": "string",
            "alarms": obj(maxTempC="number", minSalinity="number", notify=TEXTS),
        },
        ("growerRef", "estuary", "access"),
        {
            "embargo": Action("imposeEmbargo", "Close a lease to harvesting", ("closureReason",), {"access": "closed"}),
            "release": Action("liftEmbargo", "Open a lease again", (), {"access": "open", "closureReason": ""}),
        },
    ),
    "cohorts": Resource(
        "Cohort",
        "a batch of oysters from one spawning",
        {
            "batchCode": "string",
            "species": _choice("pacific native kumamoto"),
            "ploidy": _choice("diploid triploid"),
            "hatchery": "string",
            "spawnedOn": DATE,
            "husbandry": obj(tumbleEveryDays="integer", airDryHours="integer", targetShellMm="integer"),
        },
        ("species",),
    ),
    "cages": Resource(
        "Cage",
        "a mesh container of oysters on a lease",
        {
            "tagNumber": "string",
            "leaseRef": "string",
            "cohortRef": "string",
            "headcount": "integer",
            "meshMm": "integer",
            "fouling": _choice("none light heavy"),
            "lastGrading": obj(gradedOn=DATE, meanShellMm="integer", deadCount="integer"),
            "flags": TEXTS,
        },
        ("leaseRef", "cohortRef", "fouling"),
        {"tow": Action("towCage", "Move a cage to another lease", ("leaseRef",))},
    ),
    "assays": Resource(
        "Assay",
        "a laboratory test of a water sample",
        {
            "sampleCode": "string",
            "leaseRef": "string",
            "analyte": _choice("ecoli norovirus saxitoxin"),
            "reading": "number",
            "verdict": _choice("pass fail void"),
            "drawnOn": DATE,
            "laboratory": "string",
        },
        ("leaseRef", "analyte", "verdict"),
    ),
    "buyers": Resource(
        "Buyer",
        "a customer of the cooperative",
        {
            "tradingName": "string",
            "channel": _choice("restaurant wholesale export"),
            "town": "string",
            "terms": obj(creditDays="integer", discountPct="integer", needsPurchaseOrder="boolean"),
            "onStop": "boolean",
        },
        ("channel",),
    ),
    "consignments": Resource(
        "Consignment",
        "a delivery of oysters to a buyer",
        {
            "docket": "string",
            "buyerRef": "string",
            "leaseRef": "string",
            "stage": _choice("draft packed dispatched recalled"),
            "dueOn": DATE,
            "lines": {
                "type": "array",
                "items": obj(grade=_choice("cocktail bistro jumbo"), dozens="integer", pencePerDozen="integer"),
            },
            "carrier": "string",
        },
        ("buyerRef", "leaseRef", "stage"),
        {
            "dispatch": Action("waveOffConsignment", "Dispatch a consignment", (), {"stage": "dispatched"}),
            "recall": Action("callBackConsignment", "Recall a consignment", (), {"stage": "recalled"}),
        },
    ),
    "chores": Resource(
        "Chore",
        "a job of work on a lease",
        {
            "title": "string",
            "leaseRef": "string",
            "urgency": _choice("low normal high"),
            "effortHours": "integer",
            "crew": TEXTS,
            "finished": "boolean",
        },
        ("leaseRef", "urgency"),
    ),
    "barges": _minor("Barge", "a work boat", lengthM="number", growerRef="string", surveyDueOn=DATE),
    "moorings": _minor("Mooring", "an anchor point", leaseRef="string", depthM="number"),
    "longlines": _minor("Longline", "a rope that carries cages", leaseRef="string", lengthM="number"),
    "buoys": _minor("Buoy", "a marker at the corner of a lease", leaseRef="string", isLit="boolean"),
    "sondes": _minor("Sonde", "a probe that measures the water", leaseRef="string", calibratedOn=DATE),
    "upwellers": _minor("Upweller", "a nursery tank for a young cohort", cohortRef="string", litres="integer"),
    "depurators": _minor("Depurator", "a tank that purifies oysters before sale", holdHours="integer"),
    "tumblers": _minor("Tumbler", "a machine that grades oysters", growerRef="string", servicedOn=DATE),
    "deckhands": _minor("Deckhand", "a seasonal worker", growerRef="string", dayRatePence="integer"),
    "permits": _minor("Permit", "a consent from a regulator", leaseRef="string", expiresOn=DATE),
    "levies": _minor("Levy", "a fee that a grower owes", growerRef="string", amountPence="integer"),
    "dividends": _minor("Dividend", "a payout to a grower", growerRef="string", amountPence="integer"),
    "tariffs": _minor("Tariff", "a price list for buyers", validFrom=DATE, pencePerDozen="integer"),
    "complaints": _minor("Complaint", "a buyer's report on a consignment", consignmentRef="string"),
    "pallets": _minor("Pallet", "a stack of boxes in a consignment", consignmentRef="string", weightKg="number"),
    "chillers": _minor("Chiller", "a cold store", setPointC="number", capacityBoxes="integer"),
    "sightings": _minor("Sighting", "a report of a predator or a bloom", leaseRef="string", seenOn=DATE),
    "spills": _minor("Spill", "a sewage overflow near an estuary", estuary="string", hours="number"),
    "ballots": _minor("Ballot", "a vote among the growers", closesOn=DATE, quorum="integer"),
    "bulletins": _minor("Bulletin", "a notice to the growers", publishedOn=DATE, text="string"),
}


def describe():
    paths, schemas = {}, {}
    for kind, resource in RESOURCES.items():
        paths |= _describe_paths(kind, resource)
        stamp = {"type": "string", "format": "date-time"}
        schemas[resource.noun] = obj(ref="string", **resource.fields, enteredAt=stamp)
    return openapi(paths, schemas=schemas, version="3.0.3", info={"title": "Tidewrack", "version": "3"})


def _describe_paths(kind, resource):
    noun, word, record = resource.noun, resource.noun.lower(), ref(resource.noun)
    key = parameter("ref", "path", description=f"The {word}'s ref.")
    page = obj(entries={"type": "array", "items": record}, paging=obj(nextCursor="string", total="integer"))
    queries = [
        *(
            parameter(name, schema=resource.fields[name], description="Only exact matches.")
            for name in resource.filters
        ),
        parameter("pageSize", schema={"type": "integer", "default": PAGE_SIZE, "maximum": LARGEST_PAGE}),
        parameter("cursor", description="The previous page's paging.nextCursor, which the last page lacks."),
    ]

    def describe_one(operation_id, summary, *parameters, returns=record, **rest):
        return operation(operation_id, *parameters, summary=summary, tags=[kind], returns=returns, **rest)

    def describe_body(names, required=()):
        return obj(required, **{name: resource.fields[name] for name in names})

    one = f"an {word}" if word[0] in "aeiou" else f"a {word}"
    about = f"Each {word} is {resource.about}."
    paths = {
        f"/v3/{kind}": {
            "get": describe_one(f"muster{kind.title()}", f"List {kind}", *queries, returns=page, description=about),
            "post": describe_one(
                f"enrol{noun}", f"Create {one}", body=describe_body(resource.fields, [resource.label])
            ),
        },
        f"/v3/{kind}/{{ref}}": {
            "get": describe_one(f"consult{noun}", f"Get {one}", key),
            "patch": describe_one(
                f"rework{noun}",
                f"Update {one}",
                key,
                body=describe_body(resource.editable),
                description="Each field that is given is replaced whole.",
            ),
            "delete": describe_one(f"strikeOff{noun}", f"Delete {one}", key, returns=None),
        },
    }
    for segment, action in resource.actions.items():
        body = describe_body(action.inputs, action.inputs) if action.inputs else None
        paths[f"/v3/{kind}/{{ref}}/{segment}"] = {
            "post": describe_one(action.operation_id, action.summary, key, body=body)
        }
    return paths
