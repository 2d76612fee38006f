-- The shop of shop.py in format 1, after the post r2 was removed.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE posts (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        product TEXT NOT NULL, source TEXT NOT NULL, id TEXT, user TEXT NOT NULL, asker TEXT,
        wording INTEGER NOT NULL, date TEXT, rating REAL, url TEXT, question TEXT,
        text TEXT NOT NULL,
        UNIQUE (product, source, id), UNIQUE (wording, user)
    );
INSERT INTO "posts" VALUES(1,'LAMP','title',NULL,'',NULL,-9138310651793018590,NULL,NULL,'https://shop.test/lamp',NULL,'Étoile desk lamp');
INSERT INTO "posts" VALUES(2,'LAMP','description',NULL,'',NULL,-3948225841737660724,NULL,NULL,'https://shop.test/lamp',NULL,'The lamp takes an E27 bulb.');
INSERT INTO "posts" VALUES(3,'KETTLE','title',NULL,'',NULL,-3679962072983463179,NULL,NULL,NULL,NULL,'Steel kettle');
INSERT INTO "posts" VALUES(4,'LAMP','review','r1','ann',NULL,7694792100041260593,'2024-06-05',4.0,'https://shop.test/r1',NULL,'Nice box. The cable is long.');
INSERT INTO "posts" VALUES(6,'KETTLE','review','r3','ann',NULL,-5526937072793500854,NULL,2.0,NULL,NULL,'The kettle whistles like my parrot Zanzibar.');
INSERT INTO "posts" VALUES(7,'LAMP','question',NULL,'dan',NULL,-8279750430328648165,NULL,NULL,NULL,NULL,'Is it dimmable?');
INSERT INTO "posts" VALUES(8,'LAMP','answer','a1','cat','dan',1872049431326826970,NULL,NULL,NULL,'Is it dimmable?','Yes, it is dimmable.');
CREATE TABLE products (
        asin TEXT PRIMARY KEY, parent TEXT NOT NULL, title TEXT, url TEXT, words TEXT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "products" VALUES('KETTLE','KETTLE','Steel kettle',NULL,'kettle steel kettle');
INSERT INTO "products" VALUES('LAMP','LAMP','Étoile desk lamp','https://shop.test/lamp','lamp étoile desk lamp');
CREATE TABLE removed (digest INTEGER, request INTEGER, PRIMARY KEY (digest, request));
INSERT INTO "removed" VALUES(7995978547769498184,-8044204609262446583);
INSERT INTO "removed" VALUES(-6789032823618845871,-8044204609262446583);
INSERT INTO "removed" VALUES(6933050099329497265,-8044204609262446583);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
INSERT INTO "settings" VALUES('params','{"grounded": {"threshold": 0.6}}');
CREATE INDEX by_parent ON products (parent);
CREATE INDEX by_user ON posts (user) WHERE user != '';
CREATE TRIGGER author_found BEFORE INSERT ON posts WHEN new.user != '' BEGIN
        DELETE FROM posts WHERE wording = new.wording AND user = '' AND id IS NULL;
    END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('posts',8);
COMMIT;
