#include "store/schema.h"

#include <stddef.h>
#include <string.h>

typedef enum {
  MEMBER_UINT32,
  MEMBER_INT32,
  MEMBER_64_BITS
} MemberType;

typedef struct {
  const char *column;
  size_t offset;
  MemberType type;
} Member;

typedef struct {
  const char *table;
  size_t size;
  const Member *members; /* ends with a NULL column */
} Record;

/* clang-format off */
#define MEMBER_TYPE(value) _Generic ((value), uint32_t: MEMBER_UINT32, int32_t: MEMBER_INT32, \
                                     int64_t: MEMBER_64_BITS, uint64_t: MEMBER_64_BITS)
#define NAMED(Type, member, column) { column, offsetof (Type, member), MEMBER_TYPE ((Type){ 0 }.member) }
#define MEMBER(Type, member) NAMED (Type, member, #member)
/* clang-format on */

static const Member site_members[] = {
    MEMBER (WplSite, kind),
    MEMBER (WplSite, name),
    MEMBER (WplSite, flags),
    NAMED (WplSite, grid[0], "grid_x"),
    NAMED (WplSite, grid[1], "grid_y"),
    NAMED (WplSite, grid[2], "grid_z"),
    NAMED (WplSite, block[0], "block_x"),
    NAMED (WplSite, block[1], "block_y"),
    NAMED (WplSite, block[2], "block_z"),
    NAMED (WplSite, cluster[0], "cluster_x"),
    NAMED (WplSite, cluster[1], "cluster_y"),
    NAMED (WplSite, cluster[2], "cluster_z"),
    MEMBER (WplSite, registers),
    MEMBER (WplSite, static_shared_bytes),
    MEMBER (WplSite, dynamic_shared_bytes),
    MEMBER (WplSite, local_bytes),
    MEMBER (WplSite, shared_limit_bytes),
    MEMBER (WplSite, copy_kind),
    MEMBER (WplSite, source_memory),
    MEMBER (WplSite, target_memory),
    MEMBER (WplSite, sync_kind),
    MEMBER (WplSite, category),
    MEMBER (WplSite, color),
    {NULL},
};

static const Member stack_frame_members[] = {
    MEMBER (WplStackFrame, caller), MEMBER (WplStackFrame, function),
    MEMBER (WplStackFrame, module), MEMBER (WplStackFrame, file),
    MEMBER (WplStackFrame, line),   {NULL},
};

static const Member process_members[] = {
    MEMBER (WplProcess, pid),
    MEMBER (WplProcess, parent_pid),
    MEMBER (WplProcess, host),
    MEMBER (WplProcess, name),
    MEMBER (WplProcess, command),
    MEMBER (WplProcess, rank),
    MEMBER (WplProcess, exit_status),
    MEMBER (WplProcess, clock_shift_ns),
    MEMBER (WplProcess, clock_uncertainty_ns),
    {NULL},
};

static const Member device_members[] = {
    MEMBER (WplDevice, name),
    MEMBER (WplDevice, uuid),
    MEMBER (WplDevice, host),
    MEMBER (WplDevice, ordinal),
    MEMBER (WplDevice, compute_major),
    MEMBER (WplDevice, compute_minor),
    MEMBER (WplDevice, sm_count),
    MEMBER (WplDevice, warp_size),
    MEMBER (WplDevice, max_threads_per_sm),
    MEMBER (WplDevice, max_threads_per_block),
    MEMBER (WplDevice, max_blocks_per_sm),
    MEMBER (WplDevice, registers_per_sm),
    MEMBER (WplDevice, registers_per_block),
    MEMBER (WplDevice, shared_bytes_per_sm),
    MEMBER (WplDevice, shared_bytes_per_block),
    MEMBER (WplDevice, copy_engines),
    MEMBER (WplDevice, memory_bytes),
    MEMBER (WplDevice, l2_bytes),
    MEMBER (WplDevice, memory_bytes_per_s),
    MEMBER (WplDevice, clock_hz),
    {NULL},
};

static const Member track_members[] = {
    MEMBER (WplTrack, kind),
    MEMBER (WplTrack, process),
    MEMBER (WplTrack, device),
    MEMBER (WplTrack, context),
    MEMBER (WplTrack, native_id),
    MEMBER (WplTrack, label),
    MEMBER (WplTrack, name),
    MEMBER (WplTrack, unit),
    MEMBER (WplTrack, flags),
    MEMBER (WplTrack, priority),
    {NULL},
};

static const Member lane_members[] = {
    MEMBER (WplLaneRow, track),
    MEMBER (WplLaneRow, depth),
    {NULL},
};

static const Member node_members[] = {
    MEMBER (WplNode, lane),
    MEMBER (WplNode, height),
    MEMBER (WplNode, sequence),
    MEMBER (WplNode, start_ns),
    MEMBER (WplNode, end_ns),
    MEMBER (WplNode, longest_ns),
    MEMBER (WplNode, n_events),
    MEMBER (WplNode, correlation_min),
    MEMBER (WplNode, correlation_max),
    MEMBER (WplNode, kinds),
    MEMBER (WplNode, shift),
    MEMBER (WplNode, flags),
    MEMBER (WplNode, revision),
    {NULL},
};

static const Record records[WPL_N_RECORD_TYPES] = {
    [WPL_RECORD_SITE] = {"site", sizeof (WplSite), site_members},
    [WPL_RECORD_STACK_FRAME] = {"stack_frame", sizeof (WplStackFrame), stack_frame_members},
    [WPL_RECORD_PROCESS] = {"process", sizeof (WplProcess), process_members},
    [WPL_RECORD_DEVICE] = {"device", sizeof (WplDevice), device_members},
    [WPL_RECORD_TRACK] = {"track", sizeof (WplTrack), track_members},
    [WPL_RECORD_LANE] = {"lane", sizeof (WplLaneRow), lane_members},
    [WPL_RECORD_NODE] = {"node", sizeof (WplNode), node_members},
};

static const char other_tables[] =
    "CREATE INDEX node_revision ON node (revision);"
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
    "CREATE TABLE string (id INTEGER PRIMARY KEY, text TEXT NOT NULL);"
    "CREATE TABLE problem (id INTEGER PRIMARY KEY, kind TEXT, message TEXT, severity INT,"
    " process INT, count INT, start_ns INT, end_ns INT);"
    "CREATE TABLE summary (site INT, track INT, count INT, total_ns INT, min_ns INT, max_ns INT,"
    " bytes INT, squares_ns2 REAL, PRIMARY KEY (track, site)) WITHOUT ROWID;"
    "INSERT INTO meta VALUES ('" WPL_META_STATE "', '" WPL_STATE_RECORDING "');";

static void
append_columns (GString *sql, WplRecordType type, const char *suffix)
{
  for (const Member *member = records[type].members; member->column; member++)
    g_string_append_printf (sql, ", %s%s", member->column, suffix);
}

char *
wpl_schema_dup_sql (void)
{
  GString *sql = g_string_new (NULL);

  g_string_append_printf (sql, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                          WPL_APPLICATION_ID, WPL_FORMAT_VERSION);
  for (WplRecordType type = 0; type < WPL_N_RECORD_TYPES; type++) {
    g_string_append_printf (sql, "CREATE TABLE %s (id INTEGER PRIMARY KEY", records[type].table);
    append_columns (sql, type, " INT");
    g_string_append (sql, ");");
  }
  for (WplPart part = 0; part < WPL_N_PARTS; part++)
    g_string_append_printf (sql, "CREATE TABLE %s (node INTEGER PRIMARY KEY, data BLOB);",
                            wpl_part_get_table (part));
  g_string_append (sql, other_tables);
  return g_string_free (sql, FALSE);
}

const char *
wpl_part_get_table (WplPart part)
{
  static const char *const tables[WPL_N_PARTS] = {"chunk", "strip", "stat"};

  return tables[part];
}

size_t
wpl_record_get_size (WplRecordType type)
{
  return records[type].size;
}

char *
wpl_record_dup_insert (WplRecordType type)
{
  GString *sql = g_string_new (NULL);

  g_string_append_printf (sql, "INSERT OR REPLACE INTO %s VALUES (?", records[type].table);
  for (const Member *member = records[type].members; member->column; member++)
    g_string_append (sql, ", ?");
  g_string_append_c (sql, ')');
  return g_string_free (sql, FALSE);
}

void
wpl_record_bind (WplRecordType type, sqlite3_stmt *statement, WplId id, const void *record)
{
  int parameter = 1;

  sqlite3_bind_int64 (statement, parameter++, id);
  for (const Member *member = records[type].members; member->column; member++) {
    const void *value = (const char *) record + member->offset;

    if (member->type == MEMBER_UINT32)
      sqlite3_bind_int64 (statement, parameter++, *(const uint32_t *) value);
    else if (member->type == MEMBER_INT32)
      sqlite3_bind_int64 (statement, parameter++, *(const int32_t *) value);
    else
      sqlite3_bind_int64 (statement, parameter++, *(const int64_t *) value);
  }
}

char *
wpl_record_dup_select (WplRecordType type, const char *tail)
{
  GString *sql = g_string_new ("SELECT id");

  append_columns (sql, type, "");
  g_string_append_printf (sql, " FROM %s %s", records[type].table, tail);
  return g_string_free (sql, FALSE);
}

void
wpl_record_read (WplRecordType type, sqlite3_stmt *statement, void *record)
{
  int column = 1;

  memset (record, 0, records[type].size);
  for (const Member *member = records[type].members; member->column; member++) {
    void *value = (char *) record + member->offset;
    int64_t stored = sqlite3_column_int64 (statement, column++);

    if (member->type == MEMBER_64_BITS)
      *(int64_t *) value = stored;
    else
      *(uint32_t *) value = (uint32_t) stored;
  }
}
