// A drop-down list of choices, in which an impossible one is greyed with its reason below it.
#pragma once

#include "app/gui/state/plandraft.h"
#include "core/planning/pickers.h"

#include <QComboBox>

namespace rdmascope {

class Picker : public QComboBox {
    Q_OBJECT
public:
    Picker(const QString& name, PlanDraft& draft);

    void setChoices(PickerChoices choices);
    void showPopup() override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    PickerChoices m_choices;
};

} // namespace rdmascope
