// The pickers for what is measured: test, transport and pairs.
#include "app/gui/plan/choices.h"

#include "core/base/text.h"
#include "core/planning/resolve.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct TransportRow {
    std::string_view text;
    Family family;
    std::string_view value; // of qp or mpi-path
};

constexpr auto transportRows = std::to_array<TransportRow>({
    {"Verbs RC", Family::Verbs, "rc"},
    {"Verbs UC", Family::Verbs, "uc"},
    {"Verbs UD", Family::Verbs, "ud"},
    {"TCP", Family::Tcp, ""},
    {"MPI as the site sets it", Family::Mpi, "auto"},
    {"MPI over UCX", Family::Mpi, "ucx"},
    {"MPI over OFI", Family::Mpi, "ofi"},
    {"MPI over openib", Family::Mpi, "openib"},
    {"MPI over TCP", Family::Mpi, "tcp"},
    {"MPI over shared memory", Family::Mpi, "shm"},
});

std::vector<std::string> namedTests(const Plan& plan) {
    return split(plan.settings[key::test], ",");
}

// The one transport that all of the plan's tests use, if there is one.
const TransportRow* transportOfPlan(const Plan& plan) {
    const auto tests = namedTests(plan);
    const auto found = std::ranges::find_if(transportRows, [&](const TransportRow& row) {
        const auto* setting = row.family == Family::Verbs ? "qp" : "mpi-path";
        if (row.family != Family::Tcp && plan.settings.text(setting) != row.value) return false;
        if (tests.empty()) return row.family == Family::Verbs && plan.settings.has(key::qp);
        return std::ranges::all_of(
            tests, [&](const std::string& test) { return findTest(test)->family == row.family; });
    });
    return found == transportRows.end() ? nullptr : &*found;
}

std::string usualTest(const TransportRow& row, Metric metric) {
    const std::string ending = metric == Metric::Latency     ? ".lat"
                               : metric == Metric::Bandwidth ? ".bw"
                                                             : ".bibw";
    if (row.family != Family::Verbs) return std::string(nameOf(row.family)) + ending;
    return (metric == Metric::Latency || row.value == "ud" ? "verbs.send" : "verbs.write") + ending;
}

std::string usualTests(const TransportRow& row) {
    return usualTest(row, Metric::Latency) + "," + usualTest(row, Metric::Bandwidth);
}

std::string refusalOnQp(std::string_view test, std::string_view qp) {
    Plan plan;
    valueOrThrow(plan.settings.set(key::test, test));
    valueOrThrow(plan.settings.set(key::qp, qp));
    const auto checked = checkPlan(plan);
    return checked ? "" : checked.error().cause;
}

// The nearest thing to the test that the transport can do.
std::string testOn(const TransportRow& row, const TransportRow* before, const TestSpec& test) {
    if (!before || usualTest(*before, test.metric) != test.name)
        for (const auto& other : testCatalogue())
            if (other.family == row.family && other.operation == test.operation &&
                other.metric == test.metric &&
                (row.family != Family::Verbs || refusalOnQp(other.name, row.value).empty()))
                return std::string(other.name);
    return usualTest(row, test.metric);
}

void chooseTransport(Plan& plan, const TransportRow& row) {
    std::vector<std::string> tests;
    for (const auto& test : namedTests(plan))
        tests.push_back(testOn(row, transportOfPlan(plan), *findTest(test)));
    plan.variants.clear();
    setSetting(plan, "", key::test, tests.empty() ? usualTests(row) : join(tests, ","));
    const std::string value(row.value == "rc" || row.value == "auto" ? "" : row.value);
    setSetting(plan, "", key::qp, row.family == Family::Verbs ? value : "");
    setSetting(plan, "", key::mpiPath, row.family == Family::Mpi ? value : "");
}

void chooseTest(Plan& plan, const TestSpec& test) {
    setSetting(plan, "", key::test, std::string(test.name));
    if (test.family != Family::Verbs) setSetting(plan, "", key::qp, "");
    if (test.family != Family::Mpi) setSetting(plan, "", key::mpiPath, "");
    if (test.isCollective()) setSetting(plan, "", key::pairs, "");
}

std::string familyRefusal(const Run& preview, Family family, std::string_view mpiPath) {
    if (family == Family::Verbs) return verbsRefusal(preview);
    const bool probed =
        preview.nodes.size() > 1 &&
        std::ranges::all_of(preview.nodes, [](const Inventory& node) { return node.mpi.has_value(); });
    const auto refusal =
        family == Family::Mpi && probed ? mpiPathRefusal(mpiPath, preview.nodes) : std::nullopt;
    return refusal ? refusal->message() : "";
}

std::string familiesInEffect(const Run& preview) {
    constexpr std::array words{"verbs", "TCP", "MPI"};
    std::vector<std::string> names;
    for (const auto& test : testsInEffect(preview))
        if (const auto* name = words.at(static_cast<std::size_t>(findTest(test)->family));
            std::ranges::count(names, name) == 0)
            names.emplace_back(name);
    return join(names, " and ");
}

} // namespace

PickerChoices withChosen(PickerChoices choices, const std::string& text) {
    if (std::ranges::count(choices, true, &PickerChoice::chosen) == 0)
        choices.insert(choices.begin(), {.text = text, .chosen = true, .apply = [](Plan&) {}});
    return choices;
}

std::vector<std::string> testsInEffect(const Run& preview) {
    auto tests = preview.plan.variants.empty() ? namedTests(preview.plan) : std::vector<std::string>();
    if (!tests.empty()) return tests;
    for (const auto& series : preview.series)
        if (findTest(series.step.test) && std::ranges::count(tests, series.step.test) == 0)
            tests.push_back(series.step.test);
    return tests;
}

std::string verbsRefusal(const Run& preview) {
    for (const auto& node : preview.nodes) {
        if (node.rdma != RdmaSupport::Present) return node.node + ": " + describe(node.rdma);
        if (std::ranges::none_of(node.devices, [](const Device& device) {
                return std::ranges::any_of(device.ports, &Port::active);
            }))
            return node.node + " has no active RDMA port.";
    }
    return "";
}

PickerChoices testChoices(const Run& preview, const std::string& /*node*/) {
    const auto& settings = preview.plan.settings;
    const auto* row = transportOfPlan(preview.plan);
    const auto named = settings[key::test];
    const auto usual = row ? usualTests(*row) : "";
    PickerChoices choices{{.text = "Latency and bandwidth",
                           .help = usual,
                           .chosen = named.empty() || named == usual,
                           .apply = [usual](Plan& plan) { setSetting(plan, "", key::test, usual); }}};
    std::optional<Family> family;
    std::string refusal;
    for (const auto& test : testCatalogue()) {
        if (std::exchange(family, test.family) != test.family) {
            choices.push_back(
                {.text = std::array{"Verbs", "TCP", "MPI"}.at(static_cast<std::size_t>(test.family))});
            refusal = familyRefusal(preview, test.family, "auto");
        }
        choices.push_back(
            {.text = std::string(test.title),
             .help = std::string(test.name) + (test.peer.empty() ? "" : ", as ") + std::string(test.peer),
             .refusal = refusal.empty() && test.family == Family::Verbs
                            ? refusalOnQp(test.name, settings[key::qp])
                            : refusal,
             .chosen = named == test.name,
             .apply = [&test](Plan& plan) { chooseTest(plan, test); }});
    }
    return withChosen(choices, join(namedTests(preview.plan)));
}

PickerChoices transportChoices(const Run& preview, const std::string& /*node*/) {
    const auto& plan = preview.plan;
    const bool varied = std::ranges::any_of(plan.vary,
                                            [](const Varied& each) {
                                                return each.name == key::qp || each.name == key::mpiPath ||
                                                       each.name == key::test;
                                            }) ||
                        std::ranges::any_of(plan.variants, [](const Variant& each) {
                            return each.settings.has(key::test) || each.settings.has(key::mpiPath);
                        });
    const auto* current = varied ? nullptr : transportOfPlan(plan);
    const bool automatic = !varied && !current && !plan.settings.has(key::test);
    const auto families = familiesInEffect(preview);
    PickerChoices choices{{.text = automatic && !families.empty() ? "Automatic: " + families : "Automatic",
                           .help = "Verbs where all nodes have RDMA, else TCP",
                           .chosen = automatic,
                           .apply = [](Plan& edited) {
                               edited.variants.clear();
                               for (const auto name : SettingNames{key::test, key::qp, key::mpiPath})
                                   setSetting(edited, "", name, "");
                           }}};
    for (const auto& row : transportRows)
        choices.push_back({.text = std::string(row.text),
                           .refusal = familyRefusal(preview, row.family, row.value),
                           .chosen = &row == current,
                           .apply = [&row](Plan& edited) { chooseTransport(edited, row); }});
    return withChosen(choices, varied ? "Varied" : families);
}

PickerChoices pairsChoices(const Run& preview, const std::string& /*node*/) {
    constexpr auto rows =
        std::to_array<std::pair<const char*, const char*>>({{"", "Automatic: every pair"},
                                                            {"first", "The first two nodes"},
                                                            {"all", "Every pair"},
                                                            {"ring", "A ring"},
                                                            {"one-to-all", "The first node to each other"},
                                                            {"incast", "All to the first node at once"}});
    PickerChoices choices;
    for (const auto& row : rows)
        choices.push_back(
            {.text = row.second,
             .chosen = preview.plan.settings[key::pairs] == row.first,
             .apply = [value = row.first](Plan& plan) { setSetting(plan, "", key::pairs, value); }});
    return withChosen(choices, preview.plan.settings[key::pairs]);
}

} // namespace rdmascope
