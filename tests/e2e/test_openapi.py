"""The description that the scheduler serves is valid, and its real replies are as it says."""
import json
from pathlib import Path

import jsonschema
import yaml
from application import PLAN, reminder
from web import Web

OFFICIAL_SCHEMA = Path("/usr/share/openapi-specification/schemas/v3.0/schema.yaml")
JOBS = PLAN + """\
bad:  every hour from 2090-01-01 do fail "no" retry 0
slow: every day from 2090-01-01 do wait 1 h
past: 0 0 1 1 * do print "past"
"""


def strict(part, document):
    """As plain JSON Schema, in which a member that is not described is an error."""
    if isinstance(part, list):
        return [strict(each, document) for each in part]
    if not isinstance(part, dict):
        return part
    if "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        return strict(document["components"][kind][name], document)
    made = {key: strict(value, document) for key, value in part.items()}
    if made.get("type") == "object" and "properties" in made:
        made["additionalProperties"] = False
    return {"anyOf": [{"type": "null"}, made]} if made.get("nullable") is True else made


def exchanges(today):
    return [
        ("trigger", {"job": "bad", "wait": True}), ("trigger", {"job": "slow"}), ("rerun", {"run": "bad:1"}),
        ("add", reminder("a")), ("add", {"jobs": [reminder("a"), reminder("b")], "shortest": "1 h"}),
        ("add", {"jobs": [reminder("c", "daily do")]}), ("list", {"details": True, "limit": 3}), ("list", {}),
        ("remove", {"prefix": "a"}), ("remove", {"job": "nobody"}), ("explain", {"phrase": "0 0 */7 * 1", "n": 1}),
        ("explain", {"schedule": "whenever"}), ("status", {"jobs": True}), ("history", {}), ("days", {}),
        ("logs", {"job": "bad"}), ("stats", {}), ("why", {"job": "backup", "moment": "2090-01-02"}),
        ("why", {"job": "bad", "moment": "today"}), ("pause", {"jobs": ["backup"], "for": "1 h"}),
        ("one-off", {"job": "bad", "day": "2090-01-05", "time": "9am"}), ("pulse", {}), ("jobs", {}),
        ("job", {"job": "bad"}), ("job", {"job": "slow"}), ("job", {"job": "b"}), ("month", {"month": today[:7]}),
        ("month", {"month": "2090-01"}), ("coming", {"day": "2090-01-05"}), ("past", {"day": today}),
        ("timeline", {"day": today}), ("repeats", {"year": 2090}),
        ("backfill", {"job": "past", "from": "2020-01-01", "until": "2021-12-31", "dry_run": True}),
        ("backfill", {"job": "past", "from": "2020-01-01", "until": "2021-12-31"}), ("backfills", {}),
        ("cancel-one-off", {"job": "once-bad-20900105-090000"}), ("resume", {"all": True}), ("stop", {"job": "slow"}),
    ]


def test_the_description_is_valid_and_true(sched):
    web = Web(sched, JOBS)
    document = json.loads(web.fetch("/openapi.json").text)
    jsonschema.Draft4Validator(yaml.safe_load(OFFICIAL_SCHEMA.read_text())).validate(document)
    paths = strict(document["paths"], document)

    def check(path, body=None, **headers):
        operation = paths[path]["get" if body is None else "post"]
        if body is not None:
            jsonschema.Draft4Validator(operation["requestBody"]["content"]["application/json"]["schema"]).validate(body)
        response = web.fetch(path, None if body is None else json.dumps(body), **headers)
        described = operation["responses"].get(str(response.status), operation["responses"]["default"])
        media_type = response.headers.get_content_type()
        validator = jsonschema.Draft4Validator(described["content"][media_type]["schema"])
        for line in response.text.split("\n")[:-1]:
            validator.validate(line if media_type == "text/plain" else json.loads(line))
        return response

    answered = {"/api", "/metrics", "/openapi.json"}
    for request, members in exchanges(web.ask("pulse")["now"][:10]):
        if json.loads(check(f"/api/{request}", members).text)["items"]:
            answered.add(f"/api/{request}")
        if request != "trigger":
            check("/api", {"request": request, **members})
    assert [check(path).status for path in ("/metrics", "/openapi.json")] == [200, 200]
    assert check("/api/pulse", {}, Authorization=None).status == 401
    assert answered == set(paths), "each request needs a row in exchanges()"
