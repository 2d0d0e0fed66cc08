"""Adding one store's history to another's."""

from pathlib import Path
from sqlite3 import Connection

from ....store.database import Store
from ....system.folders import Folders
from ...agents.project_days import ensure_table
from ...workspaces.workspace import default_path

# Each is one unbroken sequence, which rows from another would falsify.
_SEQUENCES = ("intake_log", "signals")
_SHARED_ROW = "SELECT * FROM main.{0} INTERSECT SELECT * FROM earlier.{0} LIMIT 1"


def merge_store(source: Folders, own: Folders, earlier_path: Path) -> None:
    """Where both have a saved state, such as the cycle clock's, `own` keeps its own."""
    if not source.database.exists():
        return
    with Store(source.database) as earlier:
        ensure_table(earlier)
    with Store(own.database) as store:
        ensure_table(store)
        store.query("ATTACH ? AS earlier", (str(source.database),))
        with store.transaction() as connection:
            if store.load_state(done := f"merged {source.database.stat().st_ino}"):
                return
            store.save_state(done, True)
            is_copy = any(store.query(_SHARED_ROW.format(table)) for table in ("activity", "cycles"))
            tables = "SELECT name, sql FROM earlier.sqlite_master WHERE type = 'table' AND name != ?"
            for table, definition in store.query(tables, ("sqlite_sequence",)):
                connection.execute(definition.replace("CREATE TABLE", "CREATE TABLE IF NOT EXISTS", 1))
                _merge_table(connection, table, is_copy=is_copy)
            defaults = map(default_path, (own, own._replace(data=earlier_path)))
            connection.execute(
                "UPDATE OR REPLACE main.coherence_samples SET workspace = ? WHERE workspace = ?",
                [*map(str, defaults)],
            )


def _merge_table(connection: Connection, name: str, *, is_copy: bool) -> None:
    """A day's totals add up, unless one store began as a copy of the other."""
    columns = connection.execute(
        "SELECT name, type, pk FROM pragma_table_info(?, 'earlier')", (name,)
    ).fetchall()
    keys = [column for column, _, is_key in columns if is_key]
    own, earlier = f'main."{name}"', f'earlier."{name}"'
    if not connection.execute(f"SELECT 1 FROM {own} LIMIT 1").fetchall():
        connection.execute(f"INSERT INTO {own} SELECT * FROM {earlier}")
    elif keys == ["id"]:
        # Below all of its own, so that a running tray does not take them for news.
        rest = ", ".join(column for column, _, is_key in columns if not is_key)
        connection.execute(
            f"""INSERT INTO {own} (id, {rest})
            SELECT (SELECT min(0, min(id)) FROM {own}) - row_number() OVER (ORDER BY id DESC), {rest}
            FROM {earlier} WHERE ({rest}) NOT IN (SELECT {rest} FROM {own})"""
        )
    elif name not in _SEQUENCES:
        totals = (
            column for column, kind, is_key in columns if "day" in keys and kind != "TEXT" and not is_key
        )
        both = "max({0}, excluded.{0})" if is_copy else "{0} + excluded.{0}"
        updates = ", ".join(f"{column} = {both.format(column)}" for column in totals)
        otherwise = f"UPDATE SET {updates}" if updates else "NOTHING"
        connection.execute(f"INSERT INTO {own} SELECT * FROM {earlier} WHERE true ON CONFLICT DO {otherwise}")
