-- Slots run from 0 without gaps, so that a subject's slot is its place in the scan.
CREATE TABLE subjects (
    slot INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- A template is little-endian f32s. The checksum covers the other columns.
CREATE TABLE images (
    subject TEXT NOT NULL,
    digest BLOB NOT NULL,
    path TEXT NOT NULL,
    checksum BLOB NOT NULL,
    template BLOB NOT NULL,
    UNIQUE (subject, digest)
);

-- The compact records of the subjects' templates, a run of slots to each row.
CREATE TABLE blocks (
    block INTEGER PRIMARY KEY,
    checksum BLOB NOT NULL,
    records BLOB NOT NULL
);

CREATE TABLE model (
    checksum BLOB NOT NULL,
    dimensions INTEGER NOT NULL
);
