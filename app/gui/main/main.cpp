// rdmascope-gui [FILE...] | --try | --report ARGS...
#include "app/gui/report/reportmain.h"
#include "app/gui/window/mainwindow.h"
#include "app/gui/window/preferences.h"

#include <QApplication>
#include <QCommandLineParser>

#include <csignal>
#include <cstdio>

namespace {

bool hasDisplay() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

int showWindow(const QCommandLineParser& options) {
    using namespace rdmascope;
    QApplication::setWindowIcon(QIcon(":/icons/rdmascope.svg"));
    applyTheme(rememberedTheme());
    MainWindow window;
    window.show();
    window.fileCommands().open(options.positionalArguments());
    if (options.isSet("try"))
        window.runCommands().tryLocally();
    else if (options.positionalArguments().isEmpty())
        window.bench().nodes.connectIfHarmless();
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN); // a link that breaks is reported by the write that fails
    const bool reporting = argc > 1 && std::string_view(argv[1]) == "--report";
    const bool windowless = reporting || !hasDisplay();
    if (windowless) qputenv("QT_QPA_PLATFORM", "offscreen");

    // Qt would take a report's arguments, such as -title, for its own.
    QStringList reportArguments;
    for (int i = 2; reporting && i < argc; ++i) reportArguments << QString::fromLocal8Bit(argv[i]);
    int qtArguments = reporting ? 1 : argc;
    const QApplication application(qtArguments, argv);
    QApplication::setApplicationName("rdmascope");
    QApplication::setApplicationVersion(RDMASCOPE_VERSION);
    QApplication::setDesktopFileName("rdmascope");
    if (reporting) return rdmascope::reportMain(reportArguments);

    QCommandLineParser options;
    options.setApplicationDescription(
        "The window of rdmascope, a latency explorer for RDMA and MPI networks.");
    options.addHelpOption();
    options.addVersionOption();
    options.addOption({"try", "Measure this machine at once."});
    options.addPositionalArgument("FILE", "Runs, other tools' results, a plan or a topology.", "[FILE...]");
    options.process(application);
    if (!windowless) return showWindow(options);
    std::fputs(
        "rdmascope: There is no display for the window. Log in with ssh -X, or use \"rdmascope run\".\n",
        stderr);
    return 1;
}
