//! What the Rust host shares and keeps, which its users can't see.

mod needs_lavapipe {
    use super::super::*;
    use crate::emit::{describe, units, wgsl};
    use crate::plan::Plan;
    use crate::runner::Gpu;

    fn kernel(gpu: &Gpu, statement: &str) -> Arc<Kernel> {
        let plan = Plan::of(statement);
        let units = units(&plan).unwrap();
        let sources = units.iter().map(|it| Source { wgsl: wgsl::body(it).unwrap().into(), browser_prelude: "" });
        Kernel::new(&gpu.device, describe(&units), sources.collect(), 10).unwrap()
    }

    const COUNTS: &str = "histogram over u32 range 0..4 workgroup 4";

    #[test]
    fn the_kernels_of_a_device_share_its_preparation_until_the_last_is_dropped() {
        let [gpu, other] = [(); 2].map(|()| Gpu::open("").unwrap());
        let kernels = [&gpu, &gpu, &other].map(|gpu| kernel(gpu, COUNTS));
        let [first, second, third] = kernels.each_ref().map(|it| it.program.shared.prepare().pipeline.clone());
        assert!(first == second && first != third);
        let shared = Arc::downgrade(&kernels[0].program.shared);
        drop(kernels);
        assert!(shared.upgrade().is_none());
    }

    #[test]
    fn a_resized_kernel_shares_pipelines_and_copies_settings() {
        let small = kernel(&Gpu::open("").unwrap(), "sort counting over u32 range 0..4 workgroup 4 strategy shared");
        small.set(&[("range_shift", 7)]);
        let large = small.resized(1000).unwrap();
        small.set(&[("range_shift", 8)]);
        assert!(
            small.program.pipelines(small.variant)[0].pipeline == large.program.pipelines(large.variant)[0].pipeline
        );
        assert_eq!([&small, &large].map(|it| (lock(&it.settings)[2], it.scratch[1].size)), [(8, 40), (7, 4000)]);
        assert!(matches!(small.resized(u32::MAX), Err(Error::LimitTooLow { .. })));
    }

    #[test]
    fn a_call_like_the_last_creates_nothing() {
        let gpu = Gpu::open("").unwrap();
        let [input, output, len] = [10, 4, 1].map(|len| Slice::from(&gpu.upload(&vec![0; len]).unwrap()));
        let bound = kernel(&gpu, COUNTS).bind(vec![input, output]).unwrap();
        let [direct, indirect, direct_again, indirect_again, shorter] =
            [Some(9), None, Some(9), None, Some(8)].map(|given| match given {
                Some(given) => bound.direct(given, &[]).unwrap().0,
                None => bound.indirect(len.clone(), &[]).unwrap().0,
            });
        assert!(Arc::ptr_eq(&direct, &direct_again) && Arc::ptr_eq(&indirect, &indirect_again));
        assert!(!Arc::ptr_eq(&direct, &shorter));
    }
}
