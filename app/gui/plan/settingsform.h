// A form with a field for each of some settings.
#pragma once

#include "app/gui/state/workbench.h"

#include <QWidget>

class QFormLayout;
class QLabel;

namespace rdmascope {

// A typed value counts once its field is left, never key by key: half a setup command must not reach a node.
// Typing moves no row: a field that has no effect is greyed, and help and problems are shown elsewhere.
class SettingsForm : public QWidget {
    Q_OBJECT
public:
    enum class Part { Main, Advanced };

    static constexpr int mainLabelWidth = 72;
    static bool isMain(SettingName name); // sizes, time and pass marks

    SettingsForm(Workbench& bench, Part part);

    Result<void> commit();   // what is still being typed; fails while any field holds a bad value
    QString problem() const; // of the first such field

    // Shows the fields that match. Without a search: those that are set, or are for the plan's transports.
    void setSearch(const QString& search);

signals:
    void problemChanged();
    void helpChanged(const QString& help); // of the field that has the focus

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Field {
        const SettingSpec* spec = nullptr;
        QWidget* editor = nullptr;
        QLabel* name = nullptr;
        QString problem;
        std::string node; // whose value it shows; empty for all nodes
        QString shown;    // what the plan had when it was last shown
    };

    Result<void> store(Field& field);
    void setProblem(Field& field, const QString& problem);
    void showValues();
    void showApplicable();

    Workbench& m_bench;
    Part m_part;
    QFormLayout* m_form;
    std::vector<Field> m_fields;
    std::map<std::string_view, QLabel*> m_headings; // by group
    QString m_search;
};

} // namespace rdmascope
