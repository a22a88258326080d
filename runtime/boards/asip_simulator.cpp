// Runs an ELF program on the Verilator model of asip_system, behind the peripheral of asip.h.
//
//     simulator [--max-cycles=N] [--report=FILE] PROGRAM
//
// The status is the program's, or one of those below. The cycles are added to FILE, as a line.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <utility>
#include <vector>

#include "Vasip_system.h"
#include "Vasip_system___024root.h"

namespace {

enum Status { USAGE = 64, FAULT = 70, OUT_OF_CYCLES = 71 };
enum Register { INPUT, OUTPUT, EXIT, CYCLES, BUSY_CYCLES, MULTIPLIER_CYCLES, TRACE };
constexpr uint32_t DATA_BASE = 0x20000000, PERIPHERAL_BASE = 0x40000000;

[[noreturn]] void refuse(const char *subject, const char *cause)
{
    std::fprintf(stderr, "error: %s %s\n", subject, cause);
    std::exit(USAGE);
}

class System {
public:
    uint64_t cycles = 0, busy_cycles = 0, multiplier_cycles = 0;

    explicit System(VerilatedContext *context) : model(context)
    {
        model.resetn = model.load = 0;
        model.io_ready = 1;
        for (int i = 0; i < 4; i++)
            tick();
    }

    void load(const char *path)
    {
        std::ifstream stream(path, std::ios::binary);
        const std::vector<uint8_t> file(std::istreambuf_iterator<char>(stream), {});
        const auto field = [&](uint64_t at, unsigned bytes) {
            uint32_t value = 0;
            if (at + bytes > file.size())
                refuse(path, "is missing or cut short");
            while (bytes--)
                value = value << 8 | file[at + bytes];
            return value;
        };
        if (field(0, 4) != 0x464c457f || field(4, 1) != 1 || field(18, 2) != 243)
            refuse(path, "is not an ELF program for 32-bit RISC-V");

        model.load = 1;
        for (uint64_t n = 0; n < field(44, 2); n++) {
            const uint64_t header = field(28, 4) + n * field(42, 2);
            const uint64_t offset = field(header + 4, 4), start = field(header + 12, 4);
            const uint64_t stored = field(header + 16, 4), end = start + field(header + 20, 4);
            if (field(header, 4) != 1 || start == end)
                continue;
            if (end > (start < DATA_BASE ? PROGRAM_BYTES : DATA_BASE + DATA_BYTES))
                refuse(path, "does not fit the memories; link it with the system's scripts");
            // Segments may share a word, so the bytes are gathered first.
            std::vector<uint8_t> &image = images[start >= DATA_BASE];
            const uint64_t from = start % DATA_BASE;
            lowest[start >= DATA_BASE] = std::min(lowest[start >= DATA_BASE], uint32_t(from) & ~3u);
            image.resize(std::max<size_t>(image.size(), (end - start + from + 3) / 4 * 4));
            for (uint64_t i = 0; i < stored && start + i < end; i++)
                image[from + i] = uint8_t(field(offset + i, 1));
        }
        for (uint32_t memory = 0; memory < 2; memory++)
            for (uint32_t at = lowest[memory]; at < images[memory].size(); at += 4) {
                model.load_address = memory * DATA_BASE + at;
                model.load_data = 0;
                for (uint32_t i = 0; i < 4; i++)
                    model.load_data |= uint32_t(images[memory][at + i]) << 8 * i;
                tick();
            }
        model.load = 0;
    }

    int run(uint64_t limit)
    {
        for (model.resetn = 1; cycles < limit; cycles++) {
            tick();
            busy_cycles += model.busy;
            multiplier_cycles += model.multiplying;
            note_addresses();
            if (model.trap)
                return stop(FAULT, "an illegal instruction or address, or a stack overflow");
            if (!model.io_valid)
                continue;
            const bool writes = model.io_strobes != 0;
            const uint32_t which = (model.io_address - PERIPHERAL_BASE) / 4;
            if (which > TRACE || writes != (which == OUTPUT || which == EXIT))
                return stop(FAULT, "an access that no peripheral serves");
            if (which == EXIT)
                return int(model.io_write_data & 0xff);
            if (which == OUTPUT)
                std::putchar(int(model.io_write_data & 0xff));
            else
                model.io_read_data = read(which);
        }
        return stop(OUT_OF_CYCLES, "the cycle limit");
    }

private:
    Vasip_system model;
    std::vector<uint8_t> images[2];
    uint32_t lowest[2] = {UINT32_MAX, UINT32_MAX};
    uint32_t trace = 0, last_fetch = 0;

    void tick()
    {
        model.clk = 0;
        model.eval();
        model.clk = 1;
        model.eval();
    }

    void note_addresses()
    {
        const Vasip_system___024root &system = *model.rootp;
        const auto mix = [&](uint32_t word) { trace = (trace ^ trace >> 15 ^ word) * 0x9e3779b1 + 1; };
        mix(system.asip_system__DOT__fetched);
        if (system.asip_system__DOT__fetched)
            last_fetch = system.asip_system__DOT__fetched << 2;
        for (const uint32_t word : system.asip_system__DOT__accessed.m_storage)
            mix(word);
    }

    uint32_t read(uint32_t which)
    {
        switch (which) {
        case INPUT:
            std::fflush(stdout);
            return uint32_t(std::getchar());
        case CYCLES:
            return uint32_t(cycles);
        case BUSY_CYCLES:
            return uint32_t(busy_cycles);
        case MULTIPLIER_CYCLES:
            return uint32_t(multiplier_cycles);
        default:
            return std::exchange(trace, 0);
        }
    }

    int stop(Status status, const char *cause) const
    {
        std::fprintf(stderr, "error: stopped by %s, at cycle %" PRIu64 " near 0x%08" PRIx32 "\n",
                     cause, cycles, last_fetch);
        return status;
    }
};

} // namespace

int main(int count, char **arguments)
{
    uint64_t limit = UINT64_C(10000000000);
    const char *report = nullptr;
    int next = 1;

    for (; next + 1 < count; next++) {
        if (!std::strncmp(arguments[next], "--max-cycles=", 13))
            limit = std::strtoull(arguments[next] + 13, nullptr, 10);
        else if (!std::strncmp(arguments[next], "--report=", 9))
            report = arguments[next] + 9;
        else
            break;
    }
    if (next + 1 != count)
        refuse("the usage is", "simulator [--max-cycles=N] [--report=FILE] PROGRAM");

    // Registers and memories start with arbitrary bits, as on a chip, but the same in each run.
    VerilatedContext context;
    context.randReset(2);
    context.randSeed(1);
    System system(&context);
    system.load(arguments[next]);
    const int status = system.run(limit);
    if (report)
        std::ofstream(report, std::ios::app) << system.cycles << '\n';
    return status;
}
