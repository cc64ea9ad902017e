// SQLite: schema changes, transactions, joins, windows, JSON, dates, triggers and errors, in memory.

#include "sqlite3.h"
#include "workload.h"

static sqlite3 *database;

static const char *const schema =
    "PRAGMA foreign_keys = ON;"
    "CREATE TABLE shops(id INTEGER PRIMARY KEY, name TEXT UNIQUE COLLATE NOCASE, parent INTEGER);"
    "CREATE TABLE sales(id INTEGER PRIMARY KEY, shop INTEGER REFERENCES shops ON DELETE CASCADE,"
    "  item TEXT, count INTEGER CHECK (count >= 0), price REAL, note BLOB);"
    "CREATE TABLE changes(sale INTEGER, step INTEGER, PRIMARY KEY (sale, step)) WITHOUT ROWID;"
    "CREATE TRIGGER record AFTER UPDATE OF count ON sales BEGIN"
    "  INSERT OR IGNORE INTO changes VALUES (new.id, new.count - old.count); END;"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)"
    "  INSERT INTO shops SELECT i, printf('Shop %03d', i), nullif(i / 3, 0) FROM n;";

static const char *const statements[] = {
    "CREATE INDEX by_shop ON sales(shop, count DESC)",
    "CREATE INDEX by_item ON sales(lower(item)) WHERE count > 10",
    "CREATE VIEW takings AS SELECT shop, sum(count * price) AS total FROM sales GROUP BY shop",
    "ANALYZE",
    "SELECT count(*), sum(count), avg(price), min(item), max(hex(note)), total(price) FROM sales",
    "SELECT name, round(total, 2) FROM takings JOIN shops ON id = shop ORDER BY total DESC",
    "SELECT item, count(DISTINCT shop) FROM sales GROUP BY item HAVING count(*) > 3 ORDER BY 2, 1",
    "SELECT * FROM sales ORDER BY price, item, id",
    "SELECT a.id, b.id FROM sales a JOIN sales b USING (item) WHERE a.count = b.count + 40 ORDER BY 1, 2",
    "SELECT c.name, p.name FROM shops c FULL JOIN shops p ON c.parent = p.id ORDER BY 1, 2",
    "SELECT id, rank() OVER w, sum(count) OVER (w ROWS 3 PRECEDING), lag(item) OVER w FROM sales"
    "  WHERE shop < 60 WINDOW w AS (PARTITION BY shop ORDER BY price, id)",
    "WITH RECURSIVE below(id, depth) AS (SELECT 1, 0 UNION ALL SELECT s.id, depth + 1 FROM shops s,"
    "  below b WHERE s.parent = b.id) SELECT depth, group_concat(id) FROM below GROUP BY depth",
    "SELECT shop FROM sales WHERE item LIKE '%7_3%' INTERSECT SELECT shop FROM sales"
    "  WHERE item GLOB '*[1-4]9' EXCEPT SELECT id FROM shops WHERE id % 5 = 0",
    "SELECT name FROM shops s WHERE EXISTS (SELECT 1 FROM sales WHERE shop = s.id AND count IN (7, 49)"
    "  AND price BETWEEN 10 AND 40)",
    "SELECT json_group_array(json_object('item', item, 'price', price)) -> '$[3]' FROM sales GROUP BY shop",
    "SELECT fullkey, type, atom FROM json_tree(json_patch('{\"a\":[1,2.5e3,null]}', '{\"b\":{\"c\":\"\\u00e9\"}}'))",
    "SELECT datetime(id * 86399, 'unixepoch', '+1 month'), strftime('%j %W %f', 2451545 + price),"
    "  julianday('2001-02-03', count || ' days') FROM sales WHERE id < 3000",
    "SELECT printf('%10.3f %e %,d %x', price, price * 1e100, id * 1000003, id), quote(note), upper(item),"
    "  replace(item, '1', 'one'), substr(item, -3), CAST(price AS TEXT) + 0, mix(id, count) FROM sales",
    "SELECT 9223372036854775807 + 1, -9223372036854775807 / 3, 1 << 63, 7 % -3, 1e308 * 10, 1 / 0,"
    "  CAST('12.5e1x' AS REAL), CAST(1e30 AS INTEGER), 0.1 + 0.2, 4.9e-324, unicode('\u20ac')",
    "UPDATE sales SET count = count + id % 3, item = item || '+' WHERE id % 4 = 0",
    "SAVEPOINT before",
    "DELETE FROM shops WHERE id % 2 = 0 RETURNING name",
    "SELECT count(*) FROM sales",
    "ROLLBACK TO before",
    "RELEASE before",
    "INSERT INTO shops VALUES (999, 'SHOP 007', 0) ON CONFLICT (name) DO UPDATE SET parent = -1 RETURNING *",
    "ALTER TABLE sales RENAME COLUMN note TO remark",
    "ALTER TABLE shops ADD COLUMN initial TEXT AS (substr(name, 1, 1))",
    "SELECT sql FROM sqlite_schema ORDER BY name",
    "SELECT step, count(*) FROM changes GROUP BY step",
    "INSERT INTO sales(shop, count) VALUES (1, -1)",
    "INSERT INTO sales(shop, count) VALUES (12345, 1)",
    "SELECT abs(-9223372036854775807 - 1)",
    "SELECT missing FROM sales",
    "SELEC 1",
    "DELETE FROM sales WHERE count % 3 = 0",
    "VACUUM",
    "PRAGMA integrity_check",
};

static void mix(sqlite3_context *context, int count, sqlite3_value **values) {
  sqlite3_int64 mixed = 0;
  for (int i = 0; i < count; i++) mixed = mixed * 31 + sqlite3_value_int64(values[i]);
  sqlite3_result_int64(context, mixed);
}

static void add_sales(void) {
  sqlite3_stmt *insert;
  const char *sql = "INSERT INTO sales VALUES (NULL, ?, ?, ?, ?, ?)";
  REQUIRE(sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK);
  REQUIRE(sqlite3_prepare_v2(database, sql, -1, &insert, NULL) == SQLITE_OK);
  char *text = sample_text(10000);
  for (int i = 0; i < 15000; i++) {
    sqlite3_bind_int(insert, 1, 1 + next_random() % 200);
    sqlite3_bind_text(insert, 2, sqlite3_mprintf("Item %u", next_random() % 5000), -1, sqlite3_free);
    sqlite3_bind_int(insert, 3, next_random() % 50);
    sqlite3_bind_double(insert, 4, next_random() % 100000 / 64.0);
    sqlite3_bind_blob(insert, 5, text + i % 1000, i % 1000 ? i % 16 : 9000, SQLITE_STATIC);
    REQUIRE(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
  }
  sqlite3_finalize(insert);
  REQUIRE(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
}

struct tally {
  int rows;
  uint64_t sum;
};

static int add_row(void *context, int count, char **fields, char **names) {
  struct tally *tally = context;
  tally->rows++;
  for (int i = 0; i < count; i++) {
    const char *field = fields[i] ? fields[i] : names[i];
    tally->sum = checksum(tally->sum, field, strlen(field) + 1);
  }
  return 0;
}

int main(void) {
  REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
  REQUIRE(sqlite3_create_function(database, "mix", -1, SQLITE_UTF8, NULL, mix, NULL, NULL) == SQLITE_OK);
  REQUIRE(sqlite3_exec(database, schema, NULL, NULL, NULL) == SQLITE_OK);
  add_sales();
  for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
    struct tally tally = {0, EMPTY_CHECKSUM};
    sqlite3_exec(database, statements[i], add_row, &tally, NULL);
    printf("%-30.30s %5d rows, checksum %016llx, %s\n", statements[i], tally.rows,
           (unsigned long long)tally.sum, sqlite3_errmsg(database));
  }
  REQUIRE(sqlite3_close(database) == SQLITE_OK);
}
