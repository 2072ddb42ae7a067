#include "core/report/harmless.h"

#include "core/base/subnet.h"
#include "core/base/text.h"

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

constexpr std::string_view digitCharacters = "0123456789";

class WordSet {
public:
    explicit WordSet(std::string_view words) {
        for (auto& word : split(words)) m_words.insert(std::move(word));
    }

    bool contains(std::string_view word) const { return m_words.contains(word); }

private:
    std::set<std::string, std::less<>> m_words;
};

bool isKnownWord(std::string_view word) {
    static const WordSet words(
        // Values of tuning variables.
        "all any auto default disabled enabled error false force inf info debug diag max min no none off on "
        "true try warn yes get put zcopy bcopy short ppln am rndv eager odp direct rcache huge thp heap mmap "
        // Transports, components and providers.
        "adapt base basic cm cma cuda cxi copy dc dcs dgram efa gdr han hcoll ib inter intra ipc iwarp knem "
        "libnbc memory mlx mm mrail mxm net ob1 ofi openib opx portals4 posix psm psm2 psm3 pt2pt rc rd rdma "
        "rdmacm rdm roce rocm rxd rxm self shm sm smcuda sockets srd sync sysv tcp tuned uc ucc uct ucx ud "
        "udcm "
        "udp ugni usnic vader verbs xpmem xrc ze "
        // Devices and links.
        "bnxt bond ethernet hca hns infiniband ionic erdma lo mana sdr ddr qdr fdr fdr10 edr hdr ndr xdr "
        // Binding.
        "core hwthread l3cache node numa package socket "
        // Kernel releases.
        "64k aarch64 amd64 arm64 aws azure cloud gcp generic lowlatency nvidia oracle ppc64le rt x86 "
        // The names that presets, reruns and imports give to variants.
        "after before final gid mpi osu over perftest pkey qp rdmascope sl table tclass thread to with");
    return words.contains(word);
}

// "64k", "200us" or "0x8001".
bool isQuantity(std::string_view word) {
    static const WordSet units("b k kb kib m mb mib g gb gib ns us ms s mbs gbs x");
    if (word.starts_with("0x")) return word.size() <= 10 && parseInteger(word).has_value();
    const auto unit = word.find_first_not_of(digitCharacters);
    return unit == std::string_view::npos || (unit > 0 && units.contains(word.substr(unit)));
}

// A known stem, and then numbers that single letters may part: "eth0", "enp59s0f1np1", "mlx5" or "el9".
bool isNumberedName(std::string_view word) {
    static const WordSet stems(
        "bond br cxgb cxi deb docker efa el em en eno enp ens eth fc hfi hsn ib ibo ibp ibs irdma iwp mlx "
        "net p "
        "qedr qib rc rdmap re roce rocep roceo roces rxe siw tap team tun v veth virbr vlan wlan wlp");
    static const WordSet partings("d f i n np p s u uek v");
    const auto pieces = split(word, digitCharacters);
    if (pieces.empty() || !word.starts_with(pieces.front()) || word == pieces.front()) return false;
    const auto parts = [](const std::string& piece) { return partings.contains(piece); };
    return stems.contains(pieces.front()) && std::all_of(pieces.begin() + 1, pieces.end(), parts);
}

bool isHarmlessWord(const std::string& word) {
    const bool letter = word.size() == 1 && word[0] >= 'a' && word[0] <= 'z';
    return letter || isKnownWord(word) || isQuantity(word) || isNumberedName(word);
}

bool isHarmlessEntry(const std::string& entry) {
    if (Subnet::parse(entry)) return true;
    if (entry.starts_with('/') || entry.starts_with('.')) return false;
    return std::ranges::all_of(split(entry, "_.:;^+=/()-"), isHarmlessWord);
}

bool isMcaParameter(std::string_view name) {
    static const WordSet frameworks(
        "accelerator bml btl coll common hwloc memory mpi mpool mtl opal osc pml rcache rmaps smsc");
    return frameworks.contains(name.substr(0, name.find('_')));
}

bool isOfLibrary(std::string_view name) {
    constexpr std::string_view mcaPrefix = "OMPI_MCA_";
    if (name.starts_with(mcaPrefix)) return isMcaParameter(name.substr(mcaPrefix.size()));
    return name.starts_with("UCX_") || name.starts_with("FI_") || isMcaParameter(name);
}

} // namespace

bool isHarmless(std::string_view text) {
    return std::ranges::all_of(split(lowerCase(text), ", "), isHarmlessEntry);
}

bool isTuningVariable(std::string_view name) {
    static const WordSet telling(
        "account auth dir directory file filename files host hostfile hostname hosts job jobid key node "
        "nodes "
        "password path prefix secret server token uri user uuid");
    const auto tells = [](const std::string& word) { return telling.contains(word); };
    return isOfLibrary(name) && std::ranges::none_of(split(lowerCase(name), "_"), tells);
}

bool isWellKnownVariable(std::string_view name) {
    static const WordSet names("CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH LD_PRELOAD OMP_NUM_THREADS PATH TMPDIR");
    return names.contains(name) || isOfLibrary(name);
}

bool isKnownCall(std::string_view name) {
    static const WordSet systemCalls(
        "accept bind connect eventfd fork ftruncate listen mbind mkdtemp mmap open pipe poll posix_spawn "
        "read "
        "recv sched_setaffinity send setsockopt socket socketpair write");
    const bool oneWord =
        lowerCase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    const bool ofLibrary = name.starts_with("ibv_") || name.starts_with("rdma_") || name.starts_with("MPI_");
    return systemCalls.contains(name) || (oneWord && ofLibrary);
}

} // namespace rdmascope
