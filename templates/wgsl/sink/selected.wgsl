//! needs: Candidate ValuesOutWords count_set_word output_store params values_out_store
//! provides: store_selected store_selected_value store_count

// This is the sink of a selection.

fn store_selected(place: u32, candidate: Candidate) { output_store(place, candidate); }

fn store_selected_value(place: u32, value: ValuesOutWords) { values_out_store(place, value); }

fn store_count(count: u32) { count_set_word(params.count_index, count); }
