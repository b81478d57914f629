-- What format 2 adds to format 1. A new gallery is laid out by both files.

-- Where the face was found, whether a person said so, and the manifest's other cells as a JSON object.
ALTER TABLE images ADD COLUMN location TEXT;
ALTER TABLE images ADD COLUMN corrected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN cells TEXT;

CREATE INDEX images_by_digest ON images (digest);

-- The manifests' cells once more, a row for each column of each block, so that a condition reads little.
CREATE TABLE columns (
    block INTEGER NOT NULL,
    name TEXT NOT NULL,
    checksum BLOB NOT NULL,
    cells BLOB NOT NULL,
    UNIQUE (block, name)
);

-- One row, if any subject has several images: the centre that such subjects are pooled about, and the number
-- of subjects when it was estimated.
CREATE TABLE population (
    subjects INTEGER NOT NULL,
    checksum BLOB NOT NULL,
    centre BLOB NOT NULL
);

CREATE TABLE scales (
    subject TEXT PRIMARY KEY,
    checksum BLOB NOT NULL,
    scale REAL NOT NULL
);

-- The templates of an unfinished rebuild. `source` is the checksum of the image that each will replace.
CREATE TABLE staged (
    source BLOB PRIMARY KEY,
    model BLOB NOT NULL,
    checksum BLOB NOT NULL,
    location TEXT,
    template BLOB NOT NULL
);

PRAGMA user_version = 2;
