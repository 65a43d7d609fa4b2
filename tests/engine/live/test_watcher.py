from harbour_tui.engine.live.watcher import why_no_file_events


def test_it_asks_for_events_even_where_watchfiles_would_poll(tmp_path, monkeypatch):
    import watchfiles.main

    asked, real = [], watchfiles.main.RustNotify

    def noting(paths, debug, polls, *rest):
        asked.append(polls)
        return real(paths, debug, polls, *rest)

    monkeypatch.setattr(watchfiles.main, "_auto_force_polling", lambda: True)  # as on WSL
    monkeypatch.setattr(watchfiles.main, "RustNotify", noting)
    assert why_no_file_events([tmp_path]) is None
    assert asked == [False]
