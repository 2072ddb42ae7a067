#include "core/planning/openmpi/mpirun.h"

#include "core/base/text.h"
#include "core/planning/paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace rdmascope {
namespace {

// The word after the marker, if the line has it.
std::string wordAfter(std::string_view line, std::string_view marker) {
    const auto place = line.find(marker);
    const auto words = place == std::string_view::npos ? std::vector<std::string>{}
                                                       : split(line.substr(place + marker.size()));
    return words.empty() ? "" : words.front();
}

// UCX prints "ep_cfg[1]: tag(rc_verbs/rxe0:1 tcp/eth1); rma(…)", and from 1.15 "inter-node cfg#1 tag(…)".
std::vector<std::string> lanesIn(std::string_view line) {
    const auto start = std::min(line.find("ep_cfg["), line.find(" cfg#"));
    if (start == std::string_view::npos || contains(line, " self cfg#")) return {};
    auto lanes = split(line.substr(start), " ();");
    std::erase_if(lanes,
                  [](const std::string& word) { return !contains(word, "/") || word.starts_with("self/"); });
    return lanes;
}

std::string carrierVariable(std::size_t end) {
    return fmt::format("RDMASCOPE_ENV_{}", end);
}

} // namespace

std::vector<std::string> launchVariables(const Step& step, const NodeViews& nodes, std::size_t end) {
    auto variables = step.settingsOf(step.ends[end])[key::env];
    for (std::size_t other = 0; other < nodes.size(); ++other) {
        if (!sameHost(*nodes[other], *nodes[end])) continue;
        const auto own = step.settingsOf(step.ends[other])[key::env];
        if (!own.empty()) variables.push_back(carrierVariable(other) + "=" + shellCommand(own));
    }
    return variables;
}

// "mpirun noticed that process rank 1 with PID 0 on node n02 exited on signal 9 (Killed).", wrapped anywhere.
std::optional<std::pair<std::size_t, std::string>> killedRank(std::string_view output) {
    constexpr std::string_view marker = "exited on ";
    const auto start = std::min(output.find("noticed that process rank"), output.size());
    const auto sentence = join(split(output.substr(start, output.find("---", start) - start)), " ");
    const auto rank = parseInteger(wordAfter(sentence, "process rank "));
    const auto how = sentence.find(marker);
    if (!rank || how == std::string::npos) return std::nullopt;
    const auto words = sentence.substr(how + marker.size());
    return std::pair(static_cast<std::size_t>(*rank), words.substr(0, words.find('.')));
}

std::vector<std::string> mpiHostNames(const NodeViews& nodes) {
    std::vector<std::string> names;
    for (const auto* node : nodes) {
        const auto twin =
            std::ranges::find_if(nodes, [&](const Inventory* other) { return sameHost(*node, *other); }) -
            nodes.begin();
        auto name = twin == 0 ? "localhost" : node->hostname.substr(0, node->hostname.find('.'));
        const bool taken = std::ranges::count(names, name) != 0 || node->hostname == nodes.front()->hostname;
        if (static_cast<std::size_t>(twin) < names.size())
            name = names[twin];
        else if (twin != 0 && (taken || name.empty() ||
                               lowerCase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
                                   std::string::npos))
            name = fmt::format("rdmascope-node{}", names.size());
        names.push_back(name);
    }
    return names;
}

std::vector<std::string> mpirunWords(const Step& step, const NodeViews& nodes,
                                     const std::vector<Hello>& agents, JobId launcher, JobId firstRank) {
    const auto& mpi = *nodes.front()->mpi;
    const auto parameters = mpiParametersOf(step, nodes);
    const auto hosts = mpiHostNames(nodes);
    const auto ranks = step.settings[key::ranks];
    std::vector<std::string> words{mpi.mpirun, "--bind-to", "none"};
    const auto add = [&](const std::vector<std::string>& more) {
        words.insert(words.end(), more.begin(), more.end());
    };
    if (nodes.front()->user == "root") add({"--allow-run-as-root"});

    // Every daemon checks that the first word exists on its node. The job does not come last, since a last
    // word of one character is dropped.
    const std::string option = mpi.majorVersion() >= 5 ? "--prtemca" : "--mca",
                      plm = mpi.majorVersion() >= 5 ? "ssh" : "rsh";
    add({option, "plm", plm, option, fmt::format("plm_{}_no_tree_spawn", plm), "1", option,
         fmt::format("plm_{}_agent", plm),
         fmt::format("env {0}/launch launch {1} {0}", agents.front().scratch, launcher)});
    // Each daemon gets its node's own variables from our agent.
    add({option, fmt::format("plm_{}_pass_environ_mca_params", plm), "0"});
    for (const auto& [name, value] : parameters.mca) add({"--mca", name, value});

    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (i > 0) add({":"});
        add({"-np", std::to_string(ranks), "-H",
             fmt::format("{}:{}", hosts[i], ranks * std::ranges::count(hosts, hosts[i])), "env"});
        // These print while connecting only. Variables go through env, since -x leaks between contexts in 5.
        if (i == 0)
            add({"OMPI_MCA_btl_base_verbose=30", "OMPI_MCA_mtl_base_verbose=1", "UCX_LOG_LEVEL=info"});
        // A killed rank would leave its segment in /dev/shm itself.
        if (const auto name = fmt::format("btl_{}_backing_directory", sharedMemoryBtl(mpi));
            agents[i].scratch.starts_with("/dev/shm/") && !parameters.mca.contains(name) &&
            !mpi.siteParameters.contains(name))
            add({fmt::format("OMPI_MCA_{}={}", name, agents[i].scratch)});
        auto ours = parameters.env[i];
        const auto users = step.settingsOf(step.ends[i])[key::env];
        for (const auto& entry : users) ours.erase(splitAssignment(entry).first);
        for (const auto& [name, value] : ours) add({fmt::format("{}={}", name, value)});
        if (!users.empty())
            add({"sh", "-c", fmt::format(R"(eval "export ${}"; exec "$@")", carrierVariable(i)), "rank"});
        const auto& cpus = step.ends[i].cpus;
        add({agents[i].folder + "/rdmascope-mpi-agent", agents[i].scratch, std::to_string(firstRank),
             cpus.empty() ? "none" : fmt::format("{}", fmt::join(cpus, ","))});
    }
    return words;
}

std::vector<std::string> withInstallation(const MpiInstallation& mpi,
                                          const std::vector<std::string>& command) {
    constexpr auto script = R"(
unset $(env | sed -n 's/^\(\(SLURM\|PMI\|PBS\|LSB\)_[A-Za-z0-9_]*\)=.*/\1/p; /^PMIX_MCA_/d; s/^\(PMIX_[A-Za-z0-9_]*\)=.*/\1/p') rdmascope
export PATH="$1:$PATH"
case $2 in '' | /usr/lib*) ;; *) export LD_LIBRARY_PATH="$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" ;; esac
shift 2
exec "$@")";
    std::vector<std::string> words{
        "sh", "-c", script, "mpi", std::filesystem::path(mpi.mpirun).parent_path(), mpi.libraryFolder};
    words.insert(words.end(), command.begin(), command.end());
    return words;
}

Parameters reportedPath(std::string_view output) {
    std::map<std::string, std::vector<std::string>> found;
    const auto note = [&](const std::string& key, const std::string& value) {
        if (!value.empty() && value != "self" && std::ranges::count(found[key], value) == 0)
            found[key].push_back(value);
    };
    for (const auto& line : split(output, "\n")) {
        if (contains(line, " btl for send to ")) note("btl", wordAfter(line, "bml: Using "));
        note("interfaces", wordAfter(line, "btl: tcp: Using interface: "));
        note("provider", wordAfter(line, "mtl:ofi:prov: "));
        note("domain", wordAfter(line, "mtl:ofi:provider: "));
        for (const auto& lane : lanesIn(line)) note("lanes", lane);
    }
    Parameters path;
    for (const auto& [key, values] : found) path[key] = join(values, " ");
    return path;
}

bool isVerbosity(std::string_view line) {
    constexpr std::array markers{
        "] mca: base: ", "] mca:base:", "] select: ", "] btl:", "] mca: bml: ", " UCX  DIAG "};
    return std::ranges::any_of(markers, [&](const char* marker) { return contains(line, marker); });
}

} // namespace rdmascope
