// The side panel in which a run is set up, with what can be known about it beforehand. That
// stands at its foot, where it moves no field.
#pragma once

#include "app/gui/plan/nodepanel.h"

class QLineEdit;
class QToolButton;
class QVBoxLayout;

namespace rdmascope {

class SettingsForm;
class VaryPanel;

class PlanPanel : public QWidget {
    Q_OBJECT
public:
    explicit PlanPanel(Workbench& bench);

    NodePanel& nodes() { return *m_nodes; }

    // Takes in all that is typed but not yet entered, so that a run is never made without it.
    Result<void> commit();

private:
    QWidget* makeFields();
    void watch(SettingsForm& form);
    void showAdvanced(bool open);
    void showOtherSettings();
    void showOutlook();

    Workbench& m_bench;
    NodePanel* m_nodes;
    SettingsForm* m_mainSettings;
    VaryPanel* m_vary;
    QToolButton* m_advanced;
    QLineEdit* m_search;
    QLabel* m_otherSettings;
    SettingsForm* m_advancedSettings = nullptr; // made when it is first opened
    QVBoxLayout* m_fields = nullptr;
    QLabel* m_help;
    QLabel* m_problem;
    QVBoxLayout* m_outlook;
    QLabel* m_duration;
};

} // namespace rdmascope
