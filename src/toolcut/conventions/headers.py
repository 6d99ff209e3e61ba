"""Which headers of a reply say something of its data."""

from toolcut.conventions.notation import any_of

ABOUT_THE_EXCHANGE = any_of(
    ".*(rate_?limit|quota|request_?id|trace|correlation|runtime|cookie|authenticate|authorization|csrf|xsrf).*",
    "(access_control|cache|content_security|strict_transport|x_frame|x_xss|x_content_type|x_oauth|x_accepted)_?.*",
    "date|server|vary|via|age|expires|pragma|connection|keep_alive|retry_after|link|(transfer|content)_encoding",
    "x_powered_by|referrer_policy|alt_svc",
)
"""In snake_case. These are never shown."""

ABOUT_THE_BODY = any_of("content_(type|length|range|language)|last_modified|e_?tag|accept_ranges")
"""These are shown only for a HEAD, whose answer they are."""
