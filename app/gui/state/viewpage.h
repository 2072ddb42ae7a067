// A widget that shows some of the view state, and does no work while it is out of sight.
#pragma once

#include "app/gui/state/viewstate.h"

#include <QWidget>

namespace rdmascope {

class ViewPage : public QWidget {
public:
    explicit ViewPage(ViewState& view) : m_view(view) {
        connect(&view, &ViewState::changed, this, &ViewPage::invalidate);
    }

    void invalidate() {
        m_stale = !isVisible();
        if (!m_stale) refresh();
    }

protected:
    ViewState& view() const { return m_view; }
    void markStale() { m_stale = true; }
    virtual void refresh() = 0;

    void showEvent(QShowEvent* /*event*/) override {
        if (m_stale) invalidate();
    }

private:
    ViewState& m_view;
    bool m_stale = true;
};

} // namespace rdmascope
