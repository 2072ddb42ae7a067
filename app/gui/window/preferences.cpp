#include "app/gui/window/preferences.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/preferencefile.h"
#include "core/model/planfile.h"

#include <QFile>
#include <QScreen>
#include <QSplitter>

namespace rdmascope {
namespace {

constexpr std::array themeKeys{"system", "light", "dark"};

} // namespace

Theme rememberedTheme() {
    const auto found = std::ranges::find(themeKeys, preferenceFile().value("theme").toString());
    return found == themeKeys.end() ? Theme::System : static_cast<Theme>(found - themeKeys.begin());
}

void chooseTheme(Theme theme) {
    applyTheme(theme);
    preferenceFile().setValue("theme", themeKeys.at(static_cast<std::size_t>(theme)));
}

void restoreWindow(QWidget& window, Workbench& bench) {
    const auto stored = preferenceFile();
    if (!window.restoreGeometry(stored.value("geometry").toByteArray()))
        window.resize(QSize(1440, 900).boundedTo(window.screen()->availableSize()));
    for (auto* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty())
            splitter->restoreState(stored.value(splitter->objectName()).toByteArray());
    bench.view.setUnit(stored.value("unit") == "bytes" ? RateUnit::Bytes : RateUnit::Bits);
    if (const auto plan = decodePlan(stored.value("plan").toString().toStdString())) bench.draft.load(*plan);
}

void rememberWindow(const QWidget& window, const Workbench& bench) {
    auto stored = preferenceFile();
    stored.setValue("geometry", window.saveGeometry());
    for (const auto* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty()) stored.setValue(splitter->objectName(), splitter->saveState());
    stored.setValue("unit", bench.view.unit() == RateUnit::Bytes ? "bytes" : "bits");
    const auto& plan = bench.draft.plan();
    bench.draft.rememberIfApproved();
    stored.remove("approved"); // 0.1.0 kept commands here
    if (mayHoldSecrets(plan)) {
        stored.sync(); // which creates the file
        QFile::setPermissions(stored.fileName(), QFile::ReadOwner | QFile::WriteOwner);
    }
    stored.setValue("plan", qt(encodePlan(plan, false)));
}

} // namespace rdmascope
