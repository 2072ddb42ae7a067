// The current run's findings with their evidence and remedies, what passed, and what could not be checked.
#pragma once

#include "app/gui/state/viewpage.h"

class QScrollArea;
class QVBoxLayout;

namespace rdmascope {

class FindingsPanel : public ViewPage {
    Q_OBJECT
public:
    explicit FindingsPanel(ViewState& view);

    void reveal(int finding);

signals:
    void rerunRequested(const rdmascope::Rerun& rerun);

protected:
    void refresh() override;

private:
    class Card;

    void rebuild(const RunSnapshot& snapshot);
    void addText(const QString& text);
    void addMarks(const RunSnapshot& snapshot);
    void addCard(const FindingGroup& group, const std::vector<Finding>& findings);
    void addNotes(const QString& title, const std::vector<CheckNote>& notes);

    QVBoxLayout* m_column;
    QScrollArea* m_scroll;
    std::vector<Card*> m_cards;
    std::string m_listed; // all that the cards say, to tell when they must be made again
};

} // namespace rdmascope
