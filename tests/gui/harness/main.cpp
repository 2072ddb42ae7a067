// Starts a program of window tests. Each test gets empty XDG folders and the light theme.
#include "app/gui/theme/theme.h"
#include "tests/support/lab.h"

#include <QApplication>

#include <csignal>

namespace rdmascope::test {
namespace {

class FreshFolders : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override {
        m_scratch.emplace();
        qputenv("XDG_DATA_HOME", m_scratch->file("data").c_str());
        qputenv("XDG_CONFIG_HOME", m_scratch->file("config").c_str());
        applyTheme(Theme::Light);
    }

    std::optional<Scratch> m_scratch;
};

} // namespace

} // namespace rdmascope::test

#ifdef __SANITIZE_ADDRESS__
// libdbus leaks a buffer while Qt looks for a session bus.
extern "C" const char* __lsan_default_suppressions() {
    return "leak:libdbus-1.so";
}
#endif

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN);
    testing::InitGoogleTest(&argc, argv);
    const QApplication application(argc, argv);
    testing::UnitTest::GetInstance()->listeners().Append(new rdmascope::test::FreshFolders);
    return RUN_ALL_TESTS();
}
