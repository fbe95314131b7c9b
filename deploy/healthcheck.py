"""Succeed if one key of /healthz is true: python healthcheck.py HOST:PORT KEY."""

import json
import sys
from http.client import HTTPConnection, HTTPException

address, key = sys.argv[1:]
try:
    connection = HTTPConnection(address, timeout=10)
    connection.request("GET", "/healthz")
    # The status speaks for the whole installation, and this check for one part of it.
    is_well = json.load(connection.getresponse())[key]
except (OSError, HTTPException, ValueError) as error:
    sys.exit(f"{address} gives no answer: {error}")
sys.exit(0 if is_well else f"{key} is false")
