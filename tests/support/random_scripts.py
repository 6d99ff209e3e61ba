"""Seeded scripts, each of which tries one operation on awkward values. `<kind>` in a template is filled at random."""

import re

IMPORTS = {
    "datetime": "from datetime import date, datetime, time, timedelta, timezone",
    "timedelta": "from datetime import date, datetime, time, timedelta, timezone",
    "ZoneInfo": "from zoneinfo import ZoneInfo",
    "Decimal": "from decimal import ROUND_HALF_UP, Decimal",
    "deque": "from collections import deque",
    **{
        f"{name}.": f"import {name}"
        for name in ("csv", "html", "io", "ipaddress", "itertools", "math", "statistics", "textwrap", "urllib.parse")
    },
}
_PIECES = [*"aabAB01 \t\n_-.,:/'\"{%", "é", "ß", "İ", "ǆ", "²", "٣", "Σ", "\u0301", "\xa0", "\x1c", "\r\n", "❤️", "😀"]
_ATOMS = [*"aab1 .é_", r"\d", r"\w", r"\s", r"\W", r"\S", "[a-b]", "[^a]", r"[\w.-]", r"\.", r"\n", r"[^\s,]", "B"]
_ASSERTIONS = ["^", "$", r"\b", r"\B", r"\A", r"\Z", "(?=a)", r"(?!\d)", "(?<=a)", "(?<! )"]
_REPEATS = ["", "", "", "", "*", "+", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}", "{,2}", "++"]

# Alternatives are separated by " | ".
CHOICES = {
    "int": "0 | 1 | -1 | 2 | 3 | 7 | -7 | 10 | 255 | 1234567 | -1000 | 2**63 | 10**20 | True",
    "small": "0 | 1 | 2 | 3 | -1 | -2 | 5",
    "float": "0.0 | -0.0 | 0.5 | 1.5 | 2.5 | -2.5 | 2.675 | 0.1 | 1e16 | 1e-7 | 1234567.891 | 99.995 | 1e22 | 1/3",
    "number": "<int> | <float>",
    "numeral": "'1' | ' 12 ' | '1_000' | '+3' | '1e3' | '0x1f' | '1.' | '.5' | '' | '1,5' | '-0' | '007' | '12.50'",
    "value": "<int> | <float> | <text> | None | [<small>, None] | (<text>,) | {<text>: <float>} | {1: [], None: {}}",
    "numbers": "[] | [<small>] | [<small>, <int>, <small>, <small>] | [3, 1, 2, 1, 3, 0] | [0.5, <small>, 2.25]",
    "spec": "'' | '>8' | '*^9' | '08.2f' | ',' | ',.2f' | '_' | '.1%' | '+' | 'e' | '.3g' | '.3' "
    "| '#x' | '05d' | '=+9,' "
    "| '.0f' | '010,' | ' ' | 'b' | '<3' | 'n' | 'g'",
    "percent": "'%s' | '%r' | '%5d' | '%-6s.' | '%05.1f' | '%x' | '%+d' | '%.2s' | '%e' | '%g'",
    "plain_method": "lower | upper | title | capitalize | casefold | swapcase | strip | split | splitlines | isdigit "
    "| isalpha | isalnum | isspace | istitle | isupper | islower | isnumeric | isdecimal | isidentifier | expandtabs "
    "| rsplit | isprintable | rstrip",
    "text_method": "strip | lstrip | split | rsplit | partition | rpartition | count | find | rfind | startswith "
    "| removeprefix | removesuffix | join | index",
    "operator": "+ | - | * | / | // | % | < | == | >=",
    "flags": "0 | 0 | 0 | re.I | re.M | re.S | re.A | re.X | re.I + re.M",
    "replacement": r"'-' | '' | r'<\g<0>>' | r'\1_x' | r'\n' | '$1' | r'\\' | r'\g<1>0' | r'\.' "
    r"| lambda m: m[0].upper()",
    "stamp": "'2024-02-29' | '2024-03-31T00:30:00Z' | '2024-10-27 00:59:59.5+00' "
    "| '2023-01-01T23:00:00.123456789-07:00' "
    "| '2021-01-03T04:05:06.1234567+05:30' | '20240102T030405' | '2024-01-02T03:04' | '2024-02-30' | '1700000000' "
    "| '2024-01-02T03:04:05+0100' | '2024-W01-2' | '2024-01-02t03:04:05z' | '2024-03-09T12:00:00-00:00'",
    "moment": "datetime(2024, 3, 30, 12, tzinfo=timezone.utc) | datetime(2021, 1, 3, 0, 5, 6, 7000) "
    "| datetime(2024, 10, 27, 1, 30, tzinfo=timezone.utc).astimezone(<zone>) "
    "| datetime(2024, 3, 9, 2, 30, tzinfo=<zone>)",
    "zone": "ZoneInfo('Europe/Berlin') | ZoneInfo('America/New_York') | timezone(timedelta(hours=5, minutes=30))",
    "span": "timedelta(days=<small>) | timedelta(hours=<small>, microseconds=<small>) "
    "| timedelta(minutes=0.5 * <small>)",
    "directive": "'%Y-%m-%dT%H:%M:%S.%f%z' | '%a %d %b %y' | '%A %B %-d' | '%I:%M %p %Z' | '%G-W%V-%u' | '%j %U %W %w' "
    "| '%c' | '%x %X' | '%e %D %F %T' | '100%% %-m'",
    "decimal": "Decimal('2.675') | Decimal('-0.5') | Decimal('100') | Decimal('1E+3') "
    "| Decimal(<small>) | Decimal('0.10')",
    "url": "'https://u@Host.example:8080/a/b;c?x=1&x=2&y=%C3%A9+z#f' | '../c d' | '//x/y?' | <text>",
    "address": "'10.0.0.1' | '192.168.1.255' | '8.8.8.8' | '::1' | '10.0.0.256'",
}
TEMPLATES = {
    "text": """
<text>.<plain_method>()
<text>.<text_method>(<short>)
<text>.split(None, <small>), <text>.rsplit(<short>, <small>), <text>.splitlines(True)
<text>.replace(<short>, <short>, <small>)
<text>[<small>:<small>], <text>[::-1], <text>[<small>::2]
<text>.center(9, '*'), <text>.zfill(8), <text>.ljust(<small>)
<text>.find(<short>, <small>, <small>), <text>.count(<short>, <small>)
repr(<value>), str(<value>), f"{[<small>]!r:>6}"
sorted([<text>, <text>, <text>]), <text> < <text>
<text>.encode().hex(), <text>.encode('ascii', 'ignore').decode(), str(<text>.encode())
format(<text>, <spec>)
<percent> % (<value>,)
""",
    "numbers": """
(<number>) <operator> (<number>)
round(<number>), round(<float>, <small>), round(<int>, <small>)
format(<number>, <spec>)
int(<numeral>)
float(<numeral>)
divmod(<number>, <number>), int(<float>), abs(<number>)
math.floor(<float>), math.ceil(<number>), math.isclose(<float>, <float>), math.log10(<number>)
statistics.mean(<numbers>), statistics.median(<numbers>)
statistics.quantiles([1, 4, *<numbers>], n=4), statistics.mode(<numbers>), round(statistics.stdev(<numbers>), 9)
str(<decimal> <operator> <decimal>), str(<decimal>.quantize(Decimal('0.01'), ROUND_HALF_UP))
format(<decimal>, ',.2f'), str(round(<decimal>, 1)), str(<decimal>.normalize())
""",
    "collections": """
sorted(<numbers>, key=lambda n: n % 2, reverse=True), max(<numbers>, key=abs, default=None), min(<numbers>)
Counter(<text>).most_common(<small>), repr(Counter(<numbers>) - Counter(<numbers>))
list(zip(<numbers>, <text>, strict=<small>)), list(enumerate(<text>, <small>)), list(reversed(<numbers>))
x = <numbers>; del x[<small>:<small>]; x.insert(<small>, 9); x
x = <numbers>; del x[<small>]; x
x = <numbers>; x[<small>:<small>] = <text>; x
x = deque(<numbers>, maxlen=3); x.rotate(<small>); x.appendleft(1); repr(x)
x = (n * 2 for n in <numbers> if n); any(x), list(x), list(x)
x = iter(<numbers>); list(zip(x, x)), next(x, None)
x = <numbers>; [x.pop() for _ in enumerate(x)], x
[(key, list(group)) for key, group in itertools.groupby(<text>, key=str.isalpha)]
{<number>: 1, <number>: 2, <text>: 3} == dict.fromkeys(<numbers>), sorted(set(<numbers>) ^ set(<numbers>))
""",
    "patterns": """
re.findall(<pattern>, <text>, <flags>)
re.sub(<pattern>, <replacement>, <text>, flags=<flags>)
re.subn(<pattern>, <replacement>, <text>, count=<small>)
re.split(<pattern>, <text>, flags=<flags>)
[(m.span(), m.groups()) for m in re.finditer(<pattern>, <text>, <flags>)]
[m and (m.span(), m.groups()) for p in [<pattern>] for m in (re.search(p, <text>, <flags>), re.match(p, <text>))]
[m and m.groups() for p in [<pattern>] for m in (re.fullmatch(p, <short>, <flags>), re.fullmatch(p, <text>))]
re.escape(<text>), re.findall(re.escape(<short>), <text>)
""",
    "times": """
datetime.fromisoformat(<stamp>).isoformat()
date.fromisoformat(<stamp>), datetime.strptime(<stamp>, '%Y-%m-%d')
datetime.strptime(<stamp>, '%Y-%m-%dT%H:%M:%S%z').timestamp()
(<moment> + <span>).isoformat(), str(<moment> - <span>)
str(<moment> - <moment>), <moment> < <moment>
<moment>.strftime(<directive>), f"{datetime(2024, 7, 1, tzinfo=timezone.utc):%H %Z}"
<moment>.replace(month=7, hour=0), <moment>.isocalendar()[1], <moment>.weekday(), <moment>.tzname()
str(<span> * <small>), <span>.total_seconds(), <span>.days, <span> / timedelta(hours=1), str(<span> / 4)
datetime.fromtimestamp(<number>, <zone>).isoformat(timespec='milliseconds')
""",
    "formats": """
json.dumps(<value>), json.dumps(<value>, indent=2, ensure_ascii=False), json.dumps([<value>], separators=(',', ':'))
json.loads(<numeral>), json.loads(json.dumps(<value>))
base64.urlsafe_b64encode(<text>.encode()).decode(), base64.b64decode(<text>).hex()
x = io.StringIO(); csv.writer(x).writerow([<value>, <text>]); x.getvalue()
list(csv.reader(io.StringIO(<text>)))
x = urllib.parse.urlparse(<url>); list(x), x.hostname, urllib.parse.parse_qs(x.query), x._replace(query='').geturl()
urllib.parse.urljoin(<url>, <url>), urllib.parse.quote(<text>), urllib.parse.urlencode({<text>: <value>})
html.unescape(html.escape(<text>)), textwrap.wrap(<text>, 3)
x = ipaddress.ip_address(<address>); x in ipaddress.ip_network('10.0.0.0/8'), x.is_private, str(x + <small>), int(x)
""",
}


def make_pattern(random, depth=0):
    parts = []
    for _ in range(random.randint(1, 3)):
        roll = random.random()
        if roll < 0.2:
            parts.append(random.choice(_ASSERTIONS))
        elif roll < 0.45 and depth < 2:
            inside = "|".join(make_pattern(random, depth + 1) for _ in range(random.choice([1, 1, 2])))
            parts.append(f"{random.choice(['(', '(', '(?:'])}{inside}){random.choice(_REPEATS)}")
        else:
            parts.append(random.choice(_ATOMS) + random.choice(_REPEATS))
    return "".join(parts)


def make_text(random, longest):
    pieces = random.choice([_PIECES, _PIECES[:12]])
    return "".join(random.choices(pieces, k=random.randint(0, longest)))


def fill(random, template):
    def choose(hole):
        if hole[1] == "pattern":
            return repr(make_pattern(random))
        if hole[1] in ("text", "short"):
            return repr(make_text(random, 9 if hole[1] == "text" else 2))
        return fill(random, random.choice(CHOICES[hole[1]].split(" | ")))

    return re.sub(r"<([a-z_]+)>", choose, template)


def make_script(random, topic):
    code = fill(random, random.choice(TEMPLATES[topic].strip().splitlines()))
    return "\n".join([*{line: None for cue, line in IMPORTS.items() if cue in code}, code])
