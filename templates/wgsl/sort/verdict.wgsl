//! needs: Thread
//! provides: clear_reports report take_verdict

// Tells all threads the greatest number that any of them reported.

var<workgroup> greatest_report: atomic<u32>;
// Older browsers refuse a uniform load of an atomic, so it passes through here.
var<workgroup> verdict: u32;

// The caller must pass a barrier before the first report.
fn clear_reports(thread: Thread) {
    if thread.index == 0u {
        atomicExchange(&greatest_report, 0u);
    }
}

fn report(number: u32) {
    atomicMax(&greatest_report, number);
}

// All threads call this. It gives 0 if there was no report, and clears the reports.
fn take_verdict(thread: Thread) -> u32 {
    workgroupBarrier();
    if thread.index == 0u {
        verdict = atomicLoad(&greatest_report);
    }
    clear_reports(thread);
    return workgroupUniformLoad(&verdict);
}
