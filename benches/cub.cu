// Times CUB by the method of `scangen bench`: random data, a checked result, 0.4 s of warm-up with
// the same work, and the median of 21 runs on the GPU's clock.
//
// Usage: cub WORK LENGTH WIDTH TURNS
// It prints CUB's version and the seconds. Parts have WIDTH elements. It locks the file TURNS while it uses the GPU.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cub/cub.cuh>
#include <fcntl.h>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <sys/file.h>
#include <vector>

static int turns, width;

static void require(bool condition, const char* failure) {
    if (!condition) {
        std::fprintf(stderr, "error: %s\n", failure);
        std::exit(1);
    }
}

static void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

static uint32_t random_word() {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

// Steps between random levels, so that every run of them has an exact sum.
static float random_step() {
    static int level = 0;
    int previous = level;
    level = random_word() >> 10;
    return float(level - previous);
}

static float3 random_point() {
    return {float(int(random_word())), float(int(random_word())), float(int(random_word()))};
}

struct Max3 {
    __host__ __device__ float3 operator()(float3 a, float3 b) const {
        return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)};
    }
};

static uint2 random_affine() { return {random_word() | 1, random_word()}; }

struct Compose {
    __host__ __device__ uint2 operator()(uint2 a, uint2 b) const { return {a.x * b.x, a.y * b.x + b.y}; }
};

static uint4 random_matrix() { return {random_word(), random_word(), random_word(), random_word()}; }

struct Multiply {
    __host__ __device__ uint4 operator()(uint4 a, uint4 b) const {
        return {a.x * b.x + a.y * b.z, a.x * b.y + a.y * b.w, a.z * b.x + a.w * b.z, a.z * b.y + a.w * b.w};
    }
};

static double median_seconds(const std::function<void()>& run) {
    auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < std::chrono::milliseconds(400)) {
        for (int i = 0; i < 32; i++) run();
        check(cudaDeviceSynchronize());
    }
    constexpr int SAMPLES = 21;
    cudaEvent_t events[SAMPLES][2];
    for (auto& pair : events) {
        for (auto& event : pair) check(cudaEventCreate(&event));
    }
    for (auto& pair : events) {
        check(cudaEventRecord(pair[0]));
        run();
        check(cudaEventRecord(pair[1]));
    }
    check(cudaDeviceSynchronize());
    float milliseconds[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) check(cudaEventElapsedTime(&milliseconds[i], events[i][0], events[i][1]));
    std::sort(milliseconds, milliseconds + SAMPLES);
    return milliseconds[SAMPLES / 2] * 1e-3;
}

template <class T, class Launch>
static double measure(const std::vector<T>& input, const std::vector<T>& expected, Launch launch) {
    T *in, *out;
    void* scratch;
    size_t scratch_size = 0;
    check(cudaMalloc(&in, input.size() * sizeof(T)));
    check(cudaMalloc(&out, expected.size() * sizeof(T)));
    std::vector<T> found(expected.size());
    require(flock(turns, LOCK_EX) == 0, "can't lock the file of turns");
    check(cudaMemcpy(in, input.data(), input.size() * sizeof(T), cudaMemcpyHostToDevice));
    check(launch(nullptr, scratch_size, in, out, int(input.size())));
    check(cudaMalloc(&scratch, scratch_size));
    double seconds = median_seconds([&] { check(launch(scratch, scratch_size, in, out, int(input.size()))); });
    check(cudaMemcpy(found.data(), out, found.size() * sizeof(T), cudaMemcpyDeviceToHost));
    require(flock(turns, LOCK_UN) == 0, "can't unlock the file of turns");

    require(std::memcmp(found.data(), expected.data(), found.size() * sizeof(T)) == 0, "CUB's result is wrong");
    for (void* buffer : {(void*)in, (void*)out, scratch}) check(cudaFree(buffer));
    return seconds;
}

template <class T>
static std::vector<T> generate(int len, T (*random)()) {
    std::vector<T> values(len);
    std::generate(values.begin(), values.end(), random);
    return values;
}

template <class T, class Op>
static std::vector<T> scanned(std::vector<T> values, Op op) {
    std::partial_sum(values.begin(), values.end(), values.begin(), op);
    return values;
}

// CUB has a tuned path for sums.
template <class T>
static double sum_scan(int len, T (*random)()) {
    auto input = generate(len, random);
    return measure(input, scanned(input, std::plus<T>()), [](void* scratch, size_t& size, T* in, T* out, int n) {
        return cub::DeviceScan::InclusiveSum(scratch, size, in, out, n);
    });
}

template <class T, class Op>
static double scan(int len, T (*random)(), Op op) {
    auto input = generate(len, random);
    return measure(input, scanned(input, op), [op](void* scratch, size_t& size, T* in, T* out, int n) {
        return cub::DeviceScan::InclusiveScan(scratch, size, in, out, op, n);
    });
}

static double sum_reduce(int len) {
    auto input = generate(len, random_word);
    std::vector<uint32_t> total{std::accumulate(input.begin(), input.end(), 0u)};
    return measure(input, total, [](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int n) {
        return cub::DeviceReduce::Sum(scratch, size, in, out, n);
    });
}

static uint32_t few_valued_word() {
    static const std::vector<uint32_t> choices = generate(16, random_word);
    return choices[random_word() % 16];
}

static uint32_t random_byte() { return random_word() % 256; }
static uint32_t few_valued_byte() { return few_valued_word() % 256; }

// The keys are the first half of the input. With values, those are the second half.
static double sort(int len, uint32_t (*random)(), bool has_values, int end_bit = 32) {
    auto input = generate(len, random);
    std::vector<uint64_t> pairs(len);
    for (int i = 0; i < len; i++) pairs[i] = uint64_t(input[i]) << 32 | i;
    std::sort(pairs.begin(), pairs.end());
    std::vector<uint32_t> expected;
    for (uint64_t pair : pairs) expected.push_back(pair >> 32);
    for (int i = 0; has_values && i < len; i++) {
        input.push_back(i);
        expected.push_back(uint32_t(pairs[i]));
    }
    return measure(input, expected, [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return has_values ? cub::DeviceRadixSort::SortPairs(scratch, size, in, out, in + len, out + len, len)
                          : cub::DeviceRadixSort::SortKeys(scratch, size, in, out, len, 0, end_bit);
    });
}

struct IsOdd {
    __host__ __device__ bool operator()(uint32_t x) const { return x & 1; }
};

// The count comes after the elements that are kept.
static double select_odd(int len) {
    auto input = generate(len, random_word);
    std::vector<uint32_t> expected;
    std::copy_if(input.begin(), input.end(), std::back_inserter(expected), IsOdd());
    uint32_t kept = expected.size();
    expected.push_back(kept);
    return measure(input, expected, [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int n) {
        return cub::DeviceSelect::If(scratch, size, in, out, out + kept, n, IsOdd());
    });
}

// The others come after the elements that are kept, in reverse, and then the count.
static double partition_odd(int len) {
    auto input = generate(len, random_word), expected = input;
    auto rest = std::stable_partition(expected.begin(), expected.end(), IsOdd());
    std::reverse(rest, expected.end());
    expected.push_back(rest - expected.begin());
    return measure(input, expected, [](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int n) {
        return cub::DevicePartition::If(scratch, size, in, out, out + n, n, IsOdd());
    });
}

using Words = std::vector<uint32_t>;

static Words joined(std::initializer_list<Words> pieces) {
    Words whole;
    for (const Words& piece : pieces) whole.insert(whole.end(), piece.begin(), piece.end());
    return whole;
}

// Random values in parts of one width, with each way to describe those and each result.
struct Parts {
    Words values, keys, offsets, run_keys, lengths, sums, scans;
    uint32_t count;

    explicit Parts(int len) : values(generate(len, random_word)), count((len + width - 1) / width) {
        for (int i = 0; i < len; i++) {
            if (i % width == 0) {
                offsets.push_back(i);
                run_keys.push_back(random_word() << 1 | (offsets.size() & 1));
                lengths.push_back(0);
                sums.push_back(0);
            }
            keys.push_back(run_keys.back());
            lengths.back()++;
            scans.push_back(sums.back() += values[i]);
        }
        offsets.push_back(len);
    }
};

static double unique(int len, bool has_lengths) {
    Parts parts(len);
    uint32_t count = parts.count;
    Words expected = joined({{count}, parts.run_keys, has_lengths ? parts.lengths : Words()});
    return measure(parts.keys, expected, [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int n) {
        return has_lengths ? cub::DeviceRunLengthEncode::Encode(scratch, size, in, out + 1, out + 1 + count, out, n)
                           : cub::DeviceSelect::Unique(scratch, size, in, out + 1, out, n);
    });
}

static double by_key(int len, bool reduces) {
    Parts parts(len);
    uint32_t count = parts.count;
    Words expected = reduces ? joined({parts.run_keys, parts.sums, {count}}) : parts.scans;
    auto launch = [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return reduces ? cub::DeviceReduce::ReduceByKey(scratch, size, in, out, in + len, out + count, out + 2 * count,
                                                        cuda::std::plus<>(), len)
                       : cub::DeviceScan::InclusiveSumByKey(scratch, size, in, in + len, out, len);
    };
    return measure(joined({parts.keys, parts.values}), expected, launch);
}

static double by_offsets(int len) {
    Parts parts(len);
    auto launch = [=, count = parts.count](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return cub::DeviceSegmentedReduce::Sum(scratch, size, in, out, count, in + len, in + len + 1);
    };
    return measure(joined({parts.values, parts.offsets}), parts.sums, launch);
}

// Returns the keys, sorted within parts of this width, and then where each came from.
template <class Key>
static std::pair<std::vector<Key>, Words> sorted_parts(const std::vector<Key>& keys, size_t part_len) {
    std::vector<std::pair<Key, uint32_t>> pairs;
    for (Key key : keys) pairs.emplace_back(key, pairs.size());
    for (size_t start = 0; start < keys.size(); start += part_len) {
        std::sort(pairs.begin() + start, pairs.begin() + std::min(start + part_len, keys.size()));
    }
    std::pair<std::vector<Key>, Words> sorted;
    for (auto [key, index] : pairs) {
        sorted.first.push_back(key);
        sorted.second.push_back(index);
    }
    return sorted;
}

static Words indices(int len) {
    Words all(len);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

static double sort_by_offsets(int len) {
    Parts parts(len);
    auto [keys, origins] = sorted_parts(parts.values, width);
    auto launch = [=, count = parts.count](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return cub::DeviceSegmentedSort::StableSortPairs(scratch, size, in, out, in + len, out + len, len, count,
                                                         in + 2 * len, in + 2 * len + 1);
    };
    return measure(joined({parts.values, indices(len), parts.offsets}), joined({keys, origins}), launch);
}

static double sort_long_pairs(int len) {
    auto words = [](const std::vector<uint64_t>& keys) {
        Words halves(2 * keys.size());
        std::memcpy(halves.data(), keys.data(), 8 * keys.size());
        return halves;
    };
    auto input = generate<uint64_t>(len, [] { return uint64_t(random_word()) << 32 | random_word(); });
    auto [keys, origins] = sorted_parts(input, len);
    auto launch = [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, (uint64_t*)in, (uint64_t*)out, in + 2 * len,
                                               out + 2 * len, len);
    };
    return measure(joined({words(input), indices(len)}), joined({words(keys), origins}), launch);
}

// It sorts the cells of a 64³ grid with their indices, and doesn't find where each cell starts.
static double sort_grid(int len) {
    auto input = generate<uint32_t>(len, [] { return random_word() >> 14; });
    auto [keys, origins] = sorted_parts(input, len);
    auto launch = [=](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, in, out, in + len, out + len, len, 0, 18);
    };
    return measure(joined({input, indices(len)}), joined({keys, origins}), launch);
}

static double histogram(int len, uint32_t (*random)()) {
    auto input = generate(len, random);
    std::vector<uint32_t> expected(256);
    for (uint32_t key : input) expected[key]++;
    return measure(input, expected, [](void* scratch, size_t& size, uint32_t* in, uint32_t* out, int n) {
        return cub::DeviceHistogram::HistogramEven(scratch, size, in, out, 257, 0u, 256u, n);
    });
}

int main(int count, char** arguments) {
    const std::map<std::string, std::function<double(int)>> works = {
        {"sum_u32", [](int len) { return sum_scan(len, random_word); }},
        {"sum_f32", [](int len) { return sum_scan(len, random_step); }},
        {"max_float3", [](int len) { return scan(len, random_point, Max3()); }},
        {"affine", [](int len) { return scan(len, random_affine, Compose()); }},
        {"matrix", [](int len) { return scan(len, random_matrix, Multiply()); }},
        {"reduce_u32", sum_reduce},
        {"select", select_odd},
        {"partition", partition_odd},
        {"unique", [](int len) { return unique(len, false); }},
        {"run_lengths", [](int len) { return unique(len, true); }},
        {"reduce_by_key", [](int len) { return by_key(len, true); }},
        {"scan_by_key", [](int len) { return by_key(len, false); }},
        {"reduce_by_offsets", by_offsets},
        {"keys", [](int len) { return sort(len, random_word, false); }},
        {"keys_few", [](int len) { return sort(len, few_valued_word, false); }},
        {"pairs", [](int len) { return sort(len, random_word, true); }},
        {"pairs_few", [](int len) { return sort(len, few_valued_word, true); }},
        {"long_pairs", sort_long_pairs},
        {"grid", sort_grid},
        {"sort_by_offsets", sort_by_offsets},
        {"bytes", [](int len) { return sort(len, random_byte, false, 8); }},
        {"bytes_few", [](int len) { return sort(len, few_valued_byte, false, 8); }},
        {"histogram", [](int len) { return histogram(len, random_byte); }},
        {"histogram_few", [](int len) { return histogram(len, few_valued_byte); }},
    };
    require(count == 5 && works.count(arguments[1]), "expected a known work, a length, a width and a file");
    width = std::atoi(arguments[3]);
    turns = open(arguments[4], O_RDONLY);
    double seconds = works.at(arguments[1])(std::atoi(arguments[2]));
    std::printf("%d.%d.%d %.9f\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION, seconds);
}
