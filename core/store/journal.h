// Run files: an append-only journal of events in JSON Lines.
#pragma once

#include "core/base/descriptor.h"
#include "core/model/event.h"
#include "core/store/files.h"

#include <filesystem>
#include <functional>

namespace rdmascope {

// Our folder under the user's XDG data folder.
std::filesystem::path dataFolder();

// Where runs are kept by default.
std::filesystem::path runsFolder();

// A name there that no run has.
std::filesystem::path newRunFile();

// Each event reaches the file as it is appended. A file has one writer at a time.
class Journal {
public:
    static Result<Journal> create(const std::filesystem::path& file, bool overwrite,
                                  Readers readers = Readers::AsUmaskSays);

    // Goes on after the last whole line.
    static Result<Journal> reopen(const std::filesystem::path& file, Readers readers = Readers::AsUmaskSays);

    Result<void> append(const Event& event);
    Result<void> sync(); // a network file system may report a failed write only now

private:
    Journal(std::filesystem::path file, Descriptor descriptor);
    tl::unexpected<Failure> writeFailure(const char* call) const;

    std::filesystem::path m_file;
    Descriptor m_descriptor;
};

// A file that was cut at any byte is read up to the cut. A line that cannot be used gives LineDamaged.
Result<void> readEvents(const std::filesystem::path& file, const std::function<void(Event)>& each);
Result<Run> readRun(const std::filesystem::path& file);

} // namespace rdmascope
