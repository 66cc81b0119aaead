"""ClickHouse's engine (chdb) behind as much of its HTTP interface as the driver uses: clickhouse.py PORT"""

import contextlib
import sys

import chdb
from loopback import Request, http_server


def answer(request: Request):
    settings = dict(request.query)
    output_format = settings.pop("default_format", "TabSeparated")
    for name in ("query_id", "database"):
        settings.pop(name, None)
    try:
        with contextlib.closing(chdb.connect("data")) as session:
            for name, value in settings.items():
                session.query(f"SET {name} = '{value}'")
            return session.query(request.text, output_format).bytes()
    except Exception as error:
        return 500, str(error).encode()


# The engine shuts down when its last session closes.
with contextlib.closing(chdb.connect("data")):
    http_server(answer, int(sys.argv[1])).serve_forever()
