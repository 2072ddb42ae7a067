// rdmascope report, with no display.
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Words textFormats() {
#ifdef WITH_WINDOW
    return {"md", "csv", "json", "html", "svg", "pdf"};
#else
    return {"md", "csv", "json"};
#endif
}

// The text of the report, in that format.
std::string reported(const Workstation& workstation, const Words& arguments, const std::string& format) {
    const auto file = workstation.scratch.file("report." + format);
    const auto outcome = execute(
        Words{"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", program(), "report", "-o", file} + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return format == "pdf" ? execute({"pdftotext", file, "-"}).output + execute({"pdfinfo", file}).output
                           : textOf(file);
}

TEST(Report, AnAnonymizedOneHasNoNameOrAddressInAnyFormat) {
    REQUIRE_LAB();
    const Workstation workstation(Lab::shared());
    const Words files{workstation.scratch.file("a.rdmarun"), workstation.scratch.file("b.rdmarun")};
    const Words sweep{"--sizes", "8,64", "--time", "0.2"};
    const auto verbs = workstation.run(
        Words{"run", "bench@rdma1,10.77.0.1", "--gid", "10.77.100.0/24", "-o", files[0]} + sweep);
    ASSERT_EQ(verbs.status, 0) << verbs;
    const auto mpi = workstation.run(
        Words{"run", "host1,host2,absent7", "--test", "mpi.lat,tcp.lat", "-o", files[1]} + sweep);
    ASSERT_EQ(mpi.status, 1) << mpi;
    const auto guid = Lab::shared().must("rdma1", "cat /sys/class/infiniband/rxe0/node_guid");
    const auto arguments = files + Words{"--title", "About host1"};
    for (const auto& format : textFormats()) {
        SCOPED_TRACE(format);
        EXPECT_THAT(reported(workstation, arguments, format), HasSubstr("host1"));
        const auto text = reported(workstation, arguments + Words{"--anonymize"}, format);
        EXPECT_THAT(text, HasSubstr("node-"));
        for (const auto& secret :
             Words{"rdma1", "host1", "host2", "absent7", "bench@", "/bench", "10.77.", guid})
            EXPECT_EQ(text.find(secret), std::string::npos)
                << text.substr(std::min(text.find(secret), text.size()), 80);
    }
}

TEST(Report, NeverReplacesItsInputAndRefusesUnknownFormats) {
    const Workstation workstation;
    const auto original = textOf(FIXTURES "/peers/ib_send_lat.json");
    const auto file = workstation.scratch.write("results.json", original);
    EXPECT_EQ(workstation.run({"report", file, "-o", file}).status, 2);
    EXPECT_EQ(textOf(file), original);
    EXPECT_EQ(workstation.run({"report", file, "-o", workstation.scratch.file("report.docx")}).status, 2);
}

#ifdef WITH_WINDOW
TEST(Report, DrawnFormatsAreSelfContainedVectorsAndKeepTextAsText) {
    const Workstation workstation;
    const std::string hostile = "<img src=x onerror=alert(1)>&";
    const Words arguments{workstation.scratch.write(hostile, textOf(FIXTURES "/peers/np.out")),
                          FIXTURES "/peers/netpipe.txt", "--title", hostile};
    for (const auto* format : {"html", "svg"}) {
        const auto text = reported(workstation, arguments, format);
        EXPECT_THAT(text, HasSubstr("<svg"));
        EXPECT_THAT(text, HasSubstr("Ratio to A"));
        for (const auto* outside : {"<img", "<image", "<script", "<link", "href=\"http"})
            EXPECT_THAT(text, Not(HasSubstr(outside)));
    }
    EXPECT_THAT(reported(workstation, arguments, "pdf"),
                testing::AllOf(HasSubstr(hostile), HasSubstr("Ratio to A"), HasSubstr("Page 2 of")));
    EXPECT_THAT(textOf(workstation.scratch.file("report.pdf")), Not(HasSubstr("/Subtype /Image")));
    EXPECT_THAT(reported(workstation, arguments, "png"), testing::StartsWith("\x89PNG"));
    EXPECT_EQ(workstation
                  .run({"report", arguments[1], "--chart", "matrix", "-o", workstation.scratch.file("m.svg")})
                  .status,
              2);
}
#endif

} // namespace
} // namespace rdmascope::test
