"""Tidewatch's tests, docs and data, as the story finds them."""

import json

_STATIONS = [
    ("gull-point", "Gull Point", "Europe/London", 3.1, 1.72, 133),
    ("saltmere", "Saltmere Quay", "Europe/London", 4.4, 2.95, 197),
    ("ile-verte", "Île Verte", "Europe/Paris", 4.0, 2.05, 109),
    ("kettle-bay", "Kettle Bay", "Pacific/Auckland", 1.9, 1.16, 204),
]


def _station(number: int, key: str, name: str, zone: str, mean: float, amplitude: float, phase: int) -> object:
    shares = {"M2": 1.0, "S2": 0.33, "N2": 0.19, "K1": 0.04, "O1": 0.03}
    constituents = {
        part: {"amplitude": round(amplitude * share, 3), "phase": (phase + 47 * n) % 360}
        for n, (part, share) in enumerate(shares.items())
    }
    head = {"id": key, "name": name, "gaugeId": f"G{104 + number * 13}", "timeZone": zone}
    return {**head, "meanLevel": mean, "constituents": constituents}


SUPPORT = {
    "data/stations.json": json.dumps([_station(n, *s) for n, s in enumerate(_STATIONS)], indent=2, ensure_ascii=False),
    "package.json": """\
{
  "name": "tidewatch",
  "version": "1.8.2",
  "type": "module",
  "scripts": {
    "lint": "eslint lib routes tests",
    "migrate": "node scripts/migrate.js",
    "test": "node --test --test-reporter=spec tests/",
    "test:verbose": "TIDE_DEBUG=1 node --test --test-reporter=spec tests/"
  },
  "dependencies": { "express": "^5.1.0", "pg": "^8.16.0" },
  "devDependencies": { "eslint": "^9.30.0" }
}
""",
    "compose.yaml": """\
services:
  db:
    image: postgres:17
    environment:
      POSTGRES_DB: tidewatch
      POSTGRES_HOST_AUTH_METHOD: trust
    ports:
      - "127.0.0.1:5433:5432"
""",
    "README.md": """\
# tidewatch

Tide tables and storm-surge alerts for small harbours. It polls each station's gauge every five minutes, compares
the level with the harmonic prediction, and calls subscribers' webhooks when the difference passes a threshold.

    docker compose up -d db
    npm ci && npm run migrate
    npm test

| Route | Gives |
|---|---|
| `GET /stations?q=` | stations, by name |
| `GET /stations/:id/tides/:date` | a local day's high and low waters |
| `GET /stations/:id/readings?hours=` | recent gauge readings |
| `GET /stations/:id/status` | the current surge and alert level |

Alerts are described in docs/alerts.md, and running the service in docs/operations.md.
""",
    "CLAUDE.md": """\
# Working on tidewatch

- Node 22, ES modules, no build step. Tests use `node:test` and need no database.
- Levels are metres above chart datum. Instants are epoch milliseconds until they reach a response.
- Only lib/store.js speaks SQL. Only lib/config.js reads the environment.
- lib/alerts.js stays pure: the poller loads and saves state around it.
- Never change a migration that has been merged. Add a new one.
- A change to when alerts fire needs a test and a line in docs/alerts.md: harbour masters act on them.
- Branches are `tide-<n>-<slug>`; commit subjects start with the ticket. Run `npm run lint` before pushing.
""",
    "docs/alerts.md": """\
# Surge alerts

Surge is the observed level less the predicted level, rounded to the centimetre.

| Level | Default threshold | Setting |
|---|---|---|
| warning | 0.50 m | `SURGE_WARNING_M` |
| severe | 1.00 m | `SURGE_SEVERE_M` |

A station can override either in data/stations.json. An event is sent whenever a station's level changes.

## Ignored readings
A reading that the gauge marks as suspect, or that is over 30 minutes old, changes nothing.

## Webhooks
Events are `surge.raised` and `surge.eased`, sent as JSON and signed in `x-tidewatch-signature`.
A subscriber has four seconds to answer. Delivery is tried once.
""",
    "docs/operations.md": """\
# Running tidewatch

One process serves the API and polls the gauges. Run exactly one: two would both send every alert.

## Deploying
Merging to main deploys. Migrations run first, each in a transaction, while the old process is still serving.

## Caching
Tide tables are cached at the edge for a day. After changing a prediction, purge `/stations/*/tides/*`.

## When a gauge goes quiet
The poller logs `poll <station>: gauge <id> answered <status>` and carries on. The station keeps its last alert
level until a good reading arrives, and its status turns to `unknown` after an hour.
""",
    "tests/alerts.test.js": """\
import assert from 'node:assert/strict';
import test from 'node:test';
import { classifySurge, describeEvent, evaluateReading, thresholdsFor } from '../lib/alerts.js';

const NOW = Date.UTC(2026, 10, 14, 3);
const station = { id: 'flat', name: 'Flat Calm', meanLevel: 3, constituents: {} };
const reading = (surge, extra) => ({ at: NOW, level: 3 + surge, quality: 'good', ...extra });

test('classifies a surge by its thresholds', () => {
  const levels = [0.49, 0.5, 1].map((surge) => classifySurge(surge, thresholdsFor(station)));
  assert.deepEqual(levels, ['normal', 'warning', 'severe']);
});

test('a station can set its own threshold', () => {
  assert.equal(thresholdsFor({ ...station, surgeWarning: 0.3 }).warning, 0.3);
});

test('raises an alert when the level goes up', () => {
  const { event } = evaluateReading(station, reading(0.62), null, NOW);
  assert.equal(describeEvent(station, event), 'Flat Calm: warning surge, 0.62 m above prediction');
});

test('eases when the surge falls away', () => {
  const { event } = evaluateReading(station, reading(0.45), { level: 'warning', since: 0 }, NOW);
  assert.equal(event?.type, 'surge.eased');
});

test('ignores suspect and stale readings', () => {
  assert.equal(evaluateReading(station, reading(2, { quality: 'suspect' }), null, NOW).event, null);
  assert.equal(evaluateReading(station, reading(2, { at: NOW - 3_600_000 }), null, NOW).event, null);
});
""",
    "tests/tide-table.test.js": """\
import assert from 'node:assert/strict';
import test from 'node:test';
import { findStation } from '../lib/stations.js';
import { addDays, buildTideTable, dayBounds } from '../lib/tide-table.js';

test('a summer day starts at 23:00 UTC in London', () => {
  assert.equal(dayBounds('2026-07-01', 'Europe/London').start, Date.parse('2026-06-30T23:00:00Z'));
});

test('addDays crosses a month end', () => {
  assert.equal(addDays('2026-01-31', 1), '2026-02-01');
});

test('high and low waters alternate', () => {
  const kinds = buildTideTable(findStation('gull-point'), '2026-11-14').map((row) => row.kind);
  assert.ok(kinds.length >= 3 && kinds.every((kind, i) => kind !== kinds[i - 1]));
});
""",
    "tests/notify.test.js": """\
import assert from 'node:assert/strict';
import test from 'node:test';
import { deliverWebhook, notifySubscribers, signPayload } from '../lib/notify.js';

const subscriber = { url: 'https://hooks.example.com/tide', secret: 'not-a-secret', minLevel: 'warning' };
const event = { type: 'surge.raised', level: 'warning', surge: 0.62 };

test('signs the exact body that it sends', async () => {
  let sent;
  await deliverWebhook(subscriber, event, async (url, request) => ((sent = request), { ok: true, status: 200 }));
  assert.equal(sent.headers['x-tidewatch-signature'], signPayload(sent.body, subscriber.secret));
});

test('skips a subscriber who only wants severe alerts', async () => {
  assert.deepEqual(await notifySubscribers([{ ...subscriber, minLevel: 'severe' }], event), []);
});

test('reports a failed delivery without throwing', async () => {
  const result = await deliverWebhook(subscriber, event, () => Promise.reject(new TypeError('fetch failed')));
  assert.deepEqual(result, { ok: false, status: 0, reason: 'TypeError' });
});
""",
    "tests/stations.test.js": """\
import assert from 'node:assert/strict';
import test from 'node:test';
import { findStation, searchStations } from '../lib/stations.js';

test('finds a station by id', () => {
  assert.equal(findStation('saltmere').name, 'Saltmere Quay');
  assert.equal(findStation('atlantis'), null);
});

test('searches by part of a name', () => {
  assert.deepEqual(searchStations('Gull').map((station) => station.id), ['gull-point']);
});
""",
}
