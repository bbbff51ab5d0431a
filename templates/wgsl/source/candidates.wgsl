//! needs: Carry InputWords VALUES_WORDS ValuesOutWords WITH_INDEX input_load values_load
//! provides: Candidate is_selected load_candidate load_element load_value

// This is the source of a selection, which counts the elements that it keeps.

alias Candidate = InputWords;

// This applies the predicate. The compiler replaces its body.
fn is_selected(words: InputWords, index: u32) -> bool { return false; }

fn load_candidate(index: u32) -> Candidate { return input_load(index); }

fn load_element(index: u32) -> Carry { return u32(is_selected(load_candidate(index), index)); }

fn load_value(index: u32) -> ValuesOutWords {
    var value = ValuesOutWords();
    if WITH_INDEX {
        value[0] = index;
    } else {
        let words = values_load(index);
        for (var unroll_word = 0u; unroll_word < VALUES_WORDS; unroll_word++) {
            value[unroll_word] = words[unroll_word];
        }
    }
    return value;
}
