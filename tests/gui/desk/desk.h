// The real window, worked with clicks and keys as a user would.
#pragma once

#include "app/gui/window/mainwindow.h"
#include "tests/gui/harness/harness.h"

namespace rdmascope {
class ChartPane;
}

namespace rdmascope::test {

// For a test whose setup commands run on this machine. Their login shell would read the tester's own profile,
// and may be killed in the middle of it.
class EmptyHome {
public:
    EmptyHome() { qputenv("HOME", m_folder.path().c_str()); }
    ~EmptyHome() { qputenv("HOME", m_real); }
    EmptyHome(const EmptyHome&) = delete;
    EmptyHome& operator=(const EmptyHome&) = delete;

private:
    Scratch m_folder;
    QByteArray m_real = qgetenv("HOME");
};

// Each throws if what it needs does not appear.
class Desk {
public:
    Desk();

    void click(const QString& button);
    void type(const QString& field, const QString& text, bool enter = true);
    void press(int key, Qt::KeyboardModifiers modifiers = {});
    void pick(const QString& picker, const QString& part); // the first enabled choice that holds this text
    void showTab(const QString& title);
    void set(const QString& setting, const QString& value); // in its field, which is searched for if need be

    void addNodes(const QString& nodes); // and waits until each has answered or failed
    void open(const QStringList& files); // and waits until they are shown
    const Run& runToEnd();               // presses Run
    const Run& awaitEnd();

    const Plan& plan() { return bench.draft.plan(); }
    const Run* shownRun() const;
    QString label(const QString& name) const;
    QString message() const; // of the window's banner; empty while it is hidden
    ChartPane& charts() const;
    std::size_t samplesDrawn() const;

    MainWindow window;
    Workbench& bench = window.bench();
};

struct Holdings {
    std::size_t threads = 0;
    std::size_t descriptors = 0;
    std::size_t widgets = 0;
    double residentMegabytes = 0;
    double peakMegabytes = 0;
};

Holdings holdings(); // of this process

} // namespace rdmascope::test
