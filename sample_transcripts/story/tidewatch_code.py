"""The source of tidewatch, an invented Node service for tide tables and surge alerts, as the story finds it."""

CODE = {
    "lib/config.js": """\
// Every setting, read once from the environment. Levels are metres above chart datum.

function number(name, fallback) {
  const raw = process.env[name];
  if (raw === undefined || raw === '') return fallback;
  const value = Number(raw);
  if (!Number.isFinite(value)) throw new Error(`${name} must be a number, got "${raw}"`);
  return value;
}

export const config = Object.freeze({
  port: number('PORT', 8420),
  databaseUrl: process.env.DATABASE_URL ?? 'postgres://localhost:5433/tidewatch',
  gaugeFeedUrl: process.env.GAUGE_FEED_URL ?? 'https://gauges.example.com/v2',
  pollSeconds: number('POLL_SECONDS', 300),
  staleAfterMinutes: number('STALE_AFTER_MINUTES', 30),
  surgeWarning: number('SURGE_WARNING_M', 0.5),
  surgeSevere: number('SURGE_SEVERE_M', 1.0),
  webhookTimeoutMs: number('WEBHOOK_TIMEOUT_MS', 4000),
  debug: process.env.TIDE_DEBUG === '1',
});
""",
    "lib/alerts.js": """\
// Decides when a station's surge (observed level less predicted level) deserves an alert.
import { config } from './config.js';
import { predictLevel } from './harmonics.js';

export const LEVELS = ['normal', 'warning', 'severe'];

/** Metres by which the sea stands above the prediction, to the centimetre. */
export function surgeOf(station, reading) {
  const surge = reading.level - predictLevel(station, reading.at);
  return Math.round(surge * 100) / 100;
}

/** A station may set its own thresholds; most use the defaults. */
export function thresholdsFor(station) {
  return {
    warning: station.surgeWarning ?? config.surgeWarning,
    severe: station.surgeSevere ?? config.surgeSevere,
  };
}

export function classifySurge(surge, thresholds) {
  if (surge >= thresholds.severe) return 'severe';
  if (surge >= thresholds.warning) return 'warning';
  return 'normal';
}

export function isStale(reading, now) {
  return now - reading.at > config.staleAfterMinutes * 60_000;
}

/**
 * Compare a reading with the station's last known state.
 * Returns the new state, and an event if subscribers should hear about it.
 */
export function evaluateReading(station, reading, previous, now = Date.now()) {
  const was = previous?.level ?? 'normal';
  if (reading.quality === 'suspect' || isStale(reading, now)) {
    return { state: previous ?? { level: was, since: reading.at }, event: null };
  }

  const surge = surgeOf(station, reading);
  const level = classifySurge(surge, thresholdsFor(station));
  if (level === was) {
    return { state: previous ?? { level, since: reading.at }, event: null };
  }

  const rising = LEVELS.indexOf(level) > LEVELS.indexOf(was);
  return {
    state: { level, since: reading.at },
    event: {
      type: rising ? 'surge.raised' : 'surge.eased',
      stationId: station.id,
      level,
      surge,
      at: new Date(reading.at).toISOString(),
    },
  };
}

export function describeEvent(station, event) {
  const metres = event.surge.toFixed(2);
  if (event.level === 'normal') return `${station.name}: surge has eased to ${metres} m`;
  return `${station.name}: ${event.level} surge, ${metres} m above prediction`;
}
""",
    "lib/harmonics.js": """\
// Harmonic tide prediction from the five largest constituents.

const EPOCH = Date.UTC(2020, 0, 1);
const HOUR_MS = 3_600_000;
const STEP_MS = 6 * 60_000;

/** Degrees an hour. */
export const SPEEDS = { M2: 28.9841042, S2: 30.0, N2: 28.4397295, K1: 15.0410686, O1: 13.9430356 };

export function predictLevel(station, at) {
  const hours = (at - EPOCH) / HOUR_MS;
  let level = station.meanLevel;
  for (const [name, { amplitude, phase }] of Object.entries(station.constituents)) {
    level += amplitude * Math.cos(((SPEEDS[name] * hours - phase) * Math.PI) / 180);
  }
  return level;
}

/** High and low waters in [start, end), found to the nearest six minutes. */
export function findExtremes(station, start, end) {
  const extremes = [];
  for (let at = start; at < end; at += STEP_MS) {
    const [earlier, level, later] = [at - STEP_MS, at, at + STEP_MS].map((t) => predictLevel(station, t));
    if (level > earlier && level >= later) extremes.push({ kind: 'high', at, level });
    if (level < earlier && level <= later) extremes.push({ kind: 'low', at, level });
  }
  return extremes;
}
""",
    "lib/tide-table.js": """\
// A day's high and low waters, in the station's own time zone.
import { config } from './config.js';
import { findExtremes } from './harmonics.js';

const DAY_MS = 86_400_000;

/** Milliseconds by which the zone is ahead of UTC at an instant. */
export function offsetAt(at, timeZone) {
  const parts = new Intl.DateTimeFormat('en-GB', { timeZone, timeZoneName: 'longOffset' }).formatToParts(at);
  const match = /([+-])(\\d\\d):(\\d\\d)/.exec(parts.find((part) => part.type === 'timeZoneName').value);
  if (!match) return 0;
  return (match[1] === '-' ? -1 : 1) * (Number(match[2]) * 60 + Number(match[3])) * 60_000;
}

export function localMidnight(date, timeZone) {
  const noon = Date.parse(`${date}T12:00:00Z`);
  return Date.parse(`${date}T00:00:00Z`) - offsetAt(noon, timeZone);
}

export function addDays(date, days) {
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
}

export function dayBounds(date, timeZone) {
  const start = localMidnight(date, timeZone);
  const end = start + DAY_MS;
  if (config.debug) {
    const [from, to] = [start, end].map((at) => `${new Date(at).toISOString().slice(0, 16)}Z`);
    console.log(`[table] ${timeZone} ${date} ${from}..${to} ${(end - start) / 3_600_000}h`);
  }
  return { start, end };
}

export function buildTideTable(station, date) {
  const { start, end } = dayBounds(date, station.timeZone);
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone: station.timeZone, timeStyle: 'short' });
  return findExtremes(station, start, end).map(({ kind, at, level }) => ({
    kind,
    time: clock.format(at),
    metres: Number(level.toFixed(2)),
  }));
}
""",
    "lib/poller.js": """\
// Fetches each gauge's latest reading, stores it, and sends whatever alert it causes.
import { describeEvent, evaluateReading } from './alerts.js';
import { config } from './config.js';
import { notifySubscribers } from './notify.js';
import { allStations } from './stations.js';

export async function fetchReading(station, fetchImpl = fetch) {
  const response = await fetchImpl(`${config.gaugeFeedUrl}/gauges/${station.gaugeId}/latest`);
  if (!response.ok) throw new Error(`gauge ${station.gaugeId} answered ${response.status}`);
  const body = await response.json();
  return { stationId: station.id, at: Date.parse(body.time), level: body.level_m, quality: body.qc ?? 'good' };
}

export async function pollStation(store, station, fetchImpl = fetch) {
  const reading = await fetchReading(station, fetchImpl);
  const isNew = await store.saveReading(reading);
  if (!isNew) return null;

  const previous = await store.loadAlertState(station.id);
  const { state, event } = evaluateReading(station, reading, previous);
  await store.saveAlertState(station.id, state);
  if (!event) return null;

  const subscribers = await store.subscribersFor(station.id);
  await notifySubscribers(subscribers, { ...event, text: describeEvent(station, event) }, fetchImpl);
  return event;
}

/** One broken gauge must not hold up the others. */
export async function pollAll(store, log = console) {
  const stations = allStations();
  const results = await Promise.allSettled(stations.map((station) => pollStation(store, station)));
  results.forEach((result, i) => {
    if (result.status === 'rejected') log.warn(`poll ${stations[i].id}: ${result.reason.message}`);
  });
}

export function startPolling(store) {
  const timer = setInterval(() => pollAll(store), config.pollSeconds * 1000);
  return () => clearInterval(timer);
}
""",
    "lib/notify.js": """\
// Delivers alert events to subscribers' webhooks.
import { createHmac } from 'node:crypto';
import { LEVELS } from './alerts.js';
import { config } from './config.js';

export function signPayload(body, secret) {
  return `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
}

/** Everyone hears that a surge has eased; a raised alert must reach the subscriber's own level. */
export function wantsEvent(subscriber, event) {
  if (event.type === 'surge.eased') return true;
  return LEVELS.indexOf(event.level) >= LEVELS.indexOf(subscriber.minLevel);
}

export async function deliverWebhook(subscriber, event, fetchImpl = fetch) {
  const body = JSON.stringify(event);
  try {
    const response = await fetchImpl(subscriber.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-tidewatch-signature': signPayload(body, subscriber.secret) },
      body,
      signal: AbortSignal.timeout(config.webhookTimeoutMs),
    });
    return { ok: response.ok, status: response.status };
  } catch (error) {
    return { ok: false, status: 0, reason: error.name };
  }
}

export async function notifySubscribers(subscribers, event, fetchImpl = fetch) {
  const wanted = subscribers.filter((subscriber) => wantsEvent(subscriber, event));
  return Promise.all(wanted.map((subscriber) => deliverWebhook(subscriber, event, fetchImpl)));
}
""",
    "lib/store.js": """\
// The only module that speaks SQL.

export function createStore(pool) {
  return {
    /** False if the gauge has repeated a reading that we already hold. */
    async saveReading({ stationId, at, level, quality }) {
      const { rowCount } = await pool.query(
        `INSERT INTO readings (station_id, taken_at, level_m, quality) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING`,
        [stationId, new Date(at), level, quality],
      );
      return rowCount === 1;
    },

    async recentReadings(stationId, hours) {
      const { rows } = await pool.query(
        `SELECT taken_at, level_m, quality FROM readings
         WHERE station_id = $1 AND taken_at > now() - make_interval(hours => $2) ORDER BY taken_at`,
        [stationId, hours],
      );
      return rows.map((row) => ({ at: row.taken_at.getTime(), level: row.level_m, quality: row.quality }));
    },

    async loadAlertState(stationId) {
      const { rows } = await pool.query('SELECT level, since FROM alert_state WHERE station_id = $1', [stationId]);
      return rows.length ? { level: rows[0].level, since: rows[0].since.getTime() } : null;
    },

    async saveAlertState(stationId, { level, since }) {
      await pool.query(
        `INSERT INTO alert_state (station_id, level, since) VALUES ($1, $2, $3)
         ON CONFLICT (station_id) DO UPDATE SET level = $2, since = $3`,
        [stationId, level, new Date(since)],
      );
    },

    async subscribersFor(stationId) {
      const { rows } = await pool.query('SELECT * FROM subscribers WHERE station_id = $1', [stationId]);
      return rows.map((row) => ({ id: row.id, url: row.url, secret: row.secret, minLevel: row.min_level }));
    },
  };
}
""",
    "lib/stations.js": """\
// The stations we publish. The list is small and changes by pull request.
import { readFileSync } from 'node:fs';

const stations = JSON.parse(readFileSync(new URL('../data/stations.json', import.meta.url), 'utf8'));

export function allStations() {
  return stations;
}

export function findStation(id) {
  return stations.find((station) => station.id === id) ?? null;
}

export function searchStations(query) {
  return stations.filter((station) => station.name.includes(query));
}
""",
    "routes/stations.js": """\
import { Router } from 'express';
import { classifySurge, surgeOf, thresholdsFor } from '../lib/alerts.js';
import { allStations, findStation, searchStations } from '../lib/stations.js';
import { buildTideTable } from '../lib/tide-table.js';

const summary = ({ id, name, timeZone }) => ({ id, name, timeZone });

export function stationRoutes(store) {
  const router = Router();

  router.param('id', (req, res, next, id) => {
    req.station = findStation(id);
    return req.station ? next() : res.status(404).json({ error: `no station "${id}"` });
  });

  router.get('/', (req, res) => {
    res.json((req.query.q ? searchStations(req.query.q) : allStations()).map(summary));
  });

  router.get('/:id/tides/:date', (req, res) => {
    if (Number.isNaN(Date.parse(req.params.date))) return res.status(400).json({ error: 'date must be YYYY-MM-DD' });
    res.set('cache-control', 'public, max-age=86400');
    res.json(buildTideTable(req.station, req.params.date));
  });

  router.get('/:id/readings', async (req, res) => {
    res.json(await store.recentReadings(req.station.id, Number(req.query.hours ?? 24)));
  });

  router.get('/:id/status', async (req, res) => {
    const latest = (await store.recentReadings(req.station.id, 1)).at(-1);
    if (!latest) return res.json({ level: 'unknown' });
    const surge = surgeOf(req.station, latest);
    res.json({ level: classifySurge(surge, thresholdsFor(req.station)), surge });
  });

  return router;
}
""",
    "scripts/migrate.js": """\
// Applies each file in migrations/ once, in name order.
import { readdirSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { config } from '../lib/config.js';

const client = new pg.Client(config.databaseUrl);
await client.connect();
await client.query('CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)');
for (const name of readdirSync('migrations').sort()) {
  await client.query('BEGIN');
  const { rowCount } = await client.query('INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING', [name]);
  if (rowCount) await client.query(readFileSync(`migrations/${name}`, 'utf8'));
  await client.query('COMMIT');
}
await client.end();
""",
    "migrations/001-initial.sql": """\
CREATE TABLE readings (
  station_id text NOT NULL,
  taken_at timestamptz NOT NULL,
  level_m real NOT NULL,
  quality text NOT NULL DEFAULT 'good',
  PRIMARY KEY (taken_at, station_id)
);

CREATE TABLE alert_state (
  station_id text PRIMARY KEY,
  level text NOT NULL CHECK (level IN ('normal', 'warning', 'severe')),
  since timestamptz NOT NULL
);

CREATE TABLE subscribers (
  id serial PRIMARY KEY,
  station_id text NOT NULL,
  url text NOT NULL,
  secret text NOT NULL,
  min_level text NOT NULL DEFAULT 'warning'
);
""",
}
