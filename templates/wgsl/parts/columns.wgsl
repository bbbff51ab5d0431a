//! needs: ACTIVE_THREADS FEW_STRIPS ITEMS_PER_THREAD MAX_SHARES NARROWEST_STRIP STRIP TALLEST_UNCUT WIDEST_CUT
//! needs: Thread divided_up params
//! provides: part_count Layout Place column_layout strip_place span_height span_place
// Says which columns and rows each thread takes. The planes' rows are numbered straight through.
//
// A workgroup takes a strip of neighbouring columns, and its threads form teams with a thread for each column. It goes
// down a span of rows, one tile at a time, and each team has the next ITEMS_PER_THREAD rows of the tile.
// A span is some whole planes. Where that would leave too few workgroups, it is a piece of a plane.

struct Layout {
    rows: u32,
    height: u32,
    columns: u32,
    teams: u32,
    strips: u32,
    span_rows: u32,
    // A plane has this many pieces, or 1 if it isn't cut.
    pieces: u32,
    spans: u32,
}

struct Place {
    team: u32,
    column: u32,
    has_column: bool,
    first_row: u32,
    rows: u32,
}

// An indirect length is rounded down to whole rows.
fn row_count() -> u32 { return params.len / params.width; }
fn plane_height() -> u32 { return clamp(row_count(), 1u, params.height); }
fn part_count() -> u32 { return divided_up(row_count(), plane_height()) * params.width; }

fn computed_layout() -> Layout {
    let rows = row_count();
    let height = plane_height();
    let may_cut = params.width <= WIDEST_CUT && height > TALLEST_UNCUT;
    // With few parts, strips are narrower, so that there are more. With few rows, there are fewer and wider teams.
    let narrowed = clamp(1u << firstLeadingBit((part_count() / FEW_STRIPS) | 1u), NARROWEST_STRIP, STRIP);
    let strip = select(narrowed, STRIP, may_cut);
    let needed_teams = divided_up(max(rows, 1u), ITEMS_PER_THREAD);
    let columns = min(max(ACTIVE_THREADS / needed_teams / strip, 1u) * strip, params.width);
    let teams = min(ACTIVE_THREADS / columns, needed_teams);
    let strips = (params.width - 1u) / columns + 1u;
    let tile_rows = teams * ITEMS_PER_THREAD;
    let span_rows = divided_up(max(rows, 1u), max(MAX_SHARES / strips, 1u) * tile_rows) * tile_rows;
    if may_cut && height > span_rows {
        let pieces = divided_up(height, span_rows);
        let spans = rows / height * pieces + divided_up(rows % height, span_rows);
        return Layout(rows, height, columns, teams, strips, span_rows, pieces, spans);
    } else {
        let whole_rows = max(span_rows / height, 1u) * height;
        return Layout(rows, height, columns, teams, strips, whole_rows, 1u, divided_up(rows, whole_rows));
    }
}

var<workgroup> shared_layout: Layout;

// One thread works it out. Mesa's compiler for Adreno never finishes if addresses depend on so long a chain of divisions.
fn column_layout(thread: Thread) -> Layout {
    if thread.index == 0u {
        shared_layout = computed_layout();
    }
    return workgroupUniformLoad(&shared_layout);
}

// Workgroups take jobs in turn. Neighbouring jobs have neighbouring strips. The place has no rows.
fn strip_place(thread: Thread, shape: Layout, job: u32) -> Place {
    let team = thread.index / shape.columns;
    let column = job % shape.strips * shape.columns + thread.index % shape.columns;
    return Place(team, column, team < shape.teams && column < params.width, 0u, 0u);
}

// Returns a job's first row and its number of rows.
fn span_extent(shape: Layout, job: u32) -> vec2<u32> {
    let span = job / shape.strips;
    let whole_rows = select(shape.height, shape.span_rows, shape.pieces == 1u);
    let skipped = span % shape.pieces * shape.span_rows;
    let first_row = span / shape.pieces * whole_rows + skipped;
    return vec2(first_row, min(min(shape.span_rows, whole_rows - skipped), shape.rows - first_row));
}

// A loop with barriers needs this. To Tint, every member of a `Place` depends on the thread.
fn span_height(shape: Layout, job: u32) -> u32 { return span_extent(shape, job).y; }

fn span_place(thread: Thread, shape: Layout, job: u32) -> Place {
    var place = strip_place(thread, shape, job);
    let extent = span_extent(shape, job);
    place.first_row = extent.x;
    place.rows = extent.y;
    return place;
}
