#include "tests/gui/desk/desk.h"

#include "app/gui/charts/chartpane.h"
#include "app/gui/theme/banner.h"
#include "app/gui/theme/plaintext.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>

#include <fstream>

namespace rdmascope::test {
namespace {

void need(const QString& what, const std::function<bool()>& condition, Seconds limit = Seconds(60)) {
    if (!soon(condition, limit)) throw std::runtime_error("Waited in vain for " + what.toStdString());
}

std::size_t entriesIn(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

double megabytesOf(const std::string& field) {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;)
        if (word == field) status >> kilobytes;
    return kilobytes * 1024 / 1e6;
}

} // namespace

Desk::Desk() {
    window.resize(1280, 720);
    window.show();
    window.activateWindow();
    need("the window", [this] { return window.isActiveWindow(); });
}

void Desk::click(const QString& button) {
    auto& found = named<QAbstractButton>(window, button);
    need(button + " to be enabled", [&] { return found.isEnabled(); });
    QTest::mouseClick(&found, Qt::LeftButton);
}

void Desk::type(const QString& field, const QString& text, bool enter) {
    auto& line = named<QLineEdit>(window, field);
    line.setFocus();
    line.selectAll();
    QTest::keyClick(&line, Qt::Key_Backspace);
    QTest::keyClicks(&line, text);
    if (enter) QTest::keyClick(&line, Qt::Key_Return);
    QCoreApplication::processEvents();
}

void Desk::press(int key, Qt::KeyboardModifiers modifiers) {
    window.activateWindow();
    need("the window", [this] { return window.isActiveWindow(); });
    QTest::keyClick(window.windowHandle(), static_cast<Qt::Key>(key), modifiers);
}

void Desk::pick(const QString& picker, const QString& part) {
    auto& box = named<QComboBox>(window, picker);
    QModelIndex choice;
    need(part + " in " + picker, [&] {
        for (int row = 0; box.isEnabled() && row < box.count(); ++row) {
            choice = box.model()->index(row, 0);
            if (box.itemText(row).contains(part) && choice.flags().testFlag(Qt::ItemIsEnabled)) return true;
        }
        return false;
    });
    QTest::mouseClick(&box, Qt::LeftButton);
    need("the list of " + picker, [&] { return box.view()->isVisible(); });
    box.view()->setCurrentIndex(choice);
    QTest::keyClick(box.view(), Qt::Key_Return);
    need("the list to close", [&] { return !box.view()->isVisible(); });
}

void Desk::showTab(const QString& title) {
    for (auto* bar : window.findChildren<QTabBar*>())
        for (int tab = 0; tab < bar->count(); ++tab)
            if (bar->isVisible() && bar->tabText(tab).startsWith(title))
                return QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
    throw std::runtime_error("There is no tab " + title.toStdString());
}

void Desk::set(const QString& setting, const QString& value) {
    const auto label = qt(findSetting(setting.toStdString())->label);
    if (!findNamed<QLineEdit>(window, label)) type("Search settings", "--" + setting, false);
    type(label, value);
}

void Desk::addNodes(const QString& nodes) {
    type("Add nodes", nodes);
    need("the probe", [this] {
        return !plan().nodes.empty() && !bench.nodes.probing() && bench.nodes.preview().complete;
    });
}

void Desk::open(const QStringList& files) {
    window.fileCommands().open(files);
    need(
        "the files", [&] { return std::ssize(bench.view.runs()) >= files.size(); }, Seconds(200));
}

const Run& Desk::runToEnd() {
    click("Run");
    return awaitEnd();
}

const Run& Desk::awaitEnd() {
    const auto ended = [this] {
        QCoreApplication::sendPostedEvents();
        return !bench.live.running() && shownRun() && shownRun()->status != Status::Running;
    };
    need("the end of the run", ended, Seconds(120));
    return *shownRun();
}

const Run* Desk::shownRun() const {
    const auto* current = bench.view.currentRun();
    return current ? &current->snapshot->run : nullptr;
}

QString Desk::label(const QString& name) const {
    return named<QLabel>(window, name).text();
}

QString Desk::message() const {
    const auto* banner = findNamed<Banner>(window, "Message");
    return banner ? banner->text() : QString();
}

ChartPane& Desk::charts() const {
    return named<ChartPane>(window, "Charts");
}

std::size_t Desk::samplesDrawn() const {
    std::size_t count = 0;
    if (const auto* pane = findNamed<ChartPane>(window, "Charts"))
        for (const auto& plot : pane->plots())
            for (const auto& curve : plot.curves) count += curve.samples.size();
    return count;
}

Holdings holdings() {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    return {entriesIn("/proc/self/task"), entriesIn("/proc/self/fd"),
            static_cast<std::size_t>(QApplication::allWidgets().size()), megabytesOf("VmRSS:"),
            megabytesOf("VmHWM:")};
}

} // namespace rdmascope::test
