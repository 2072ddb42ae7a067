// The Advanced form: one field for each row of the table of settings.
#pragma once

#include "app/gui/state/plandraft.h"

#include <QWidget>

class QFormLayout;
class QLabel;

namespace rdmascope {

// A typed value counts once its field is left, never key by key: half a setup command must not reach a node.
class SettingsForm : public QWidget {
    Q_OBJECT
public:
    explicit SettingsForm(PlanDraft& draft);

    Result<void> commit(); // what is still being typed; fails while any field holds a bad value

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Field {
        const SettingSpec* spec = nullptr;
        QWidget* editor = nullptr;
        QLabel* name = nullptr;
        QLabel* problem = nullptr;
        std::string node; // whose value it shows; empty for all nodes
        QString shown;    // what the plan had when it was last shown
    };

    QWidget* makeEditor(const SettingSpec& spec, std::size_t index);
    Result<void> store(Field& field);
    void showValues();

    PlanDraft& m_draft;
    QFormLayout* m_form;
    std::vector<Field> m_fields;
};

} // namespace rdmascope
