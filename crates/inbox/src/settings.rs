//! The user's own settings.

use jiff::{civil, tz::TimeZone};
use sayso_core::{
    ids::OrganizationId,
    time::{Duration, Time},
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Cause, Failure, Inbox, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Settings {
    /// False while notifications are paused.
    pub notify: bool,
    /// Whether notifications show arguments, which a locked screen may then show too. Null until the user has been
    /// asked, and they stay out until then.
    pub notify_arguments: Option<bool>,
    pub quiet_hours: Option<QuietHours>,
    /// Opens the popup from anywhere, such as `CommandOrControl+Alt+A`. Null for none.
    pub shortcut: Option<String>,
    pub start_at_login: bool,
    /// How long ended requests stay in the cache, such as `90d`. Null keeps them all.
    pub keep_history: Option<Duration>,
    /// The one that was last picked in the sidebar.
    pub organization: Option<OrganizationId>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            notify: true,
            notify_arguments: None,
            quiet_hours: None,
            // Control and Alt together are AltGr, with which many keyboards type letters.
            shortcut: Some("Alt+Shift+A".into()),
            start_at_login: false,
            keep_history: None,
            organization: None,
        }
    }
}

/// Local times such as `22:00`, between which nothing is notified. They may span midnight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct QuietHours {
    pub from: String,
    pub to: String,
}

impl QuietHours {
    fn times(&self) -> Result<[civil::Time; 2], Failure> {
        let read = |text: &str| {
            let time = civil::Time::strptime("%H:%M", text.trim());
            time.map_err(|_| Failure::invalid(format!("{text:?} is not a time of day such as 22:00")))
        };
        Ok([read(&self.from)?, read(&self.to)?])
    }
}

impl Settings {
    pub(crate) fn tidy(mut self) -> Result<Self, Failure> {
        if let Some(hours) = &mut self.quiet_hours {
            let [from, to] = hours.times()?.map(|time| time.strftime("%H:%M").to_string());
            if from == to {
                return Err(Failure::invalid("quiet hours must end at another time than they begin"));
            }
            *hours = QuietHours { from, to };
        }
        self.shortcut = self.shortcut.map(|keys| keys.replace(' ', "")).filter(|keys| !keys.is_empty());
        Ok(self)
    }

    /// Whether notifications are held back at `now`.
    pub(crate) fn is_quiet(&self, now: Time, zone: &TimeZone) -> bool {
        let now = zone.to_datetime(now.timestamp()).time();
        let within =
            |[from, to]: [civil::Time; 2]| if from < to { from <= now && now < to } else { from <= now || now < to };
        !self.notify || self.quiet_hours.as_ref().is_some_and(|hours| hours.times().is_ok_and(within))
    }
}

impl Inbox {
    pub(crate) fn settings(&self) -> Settings {
        self.store.settings.get(()).unwrap_or_default()
    }

    pub async fn toggle_notifications(&self) {
        let settings = self.settings();
        let saved = self.save_settings(Settings { notify: !settings.notify, ..settings }).await;
        self.notice("saving", saved.err(), false);
    }

    pub async fn save_settings(&self, settings: Settings) -> Result<()> {
        let _arranging = self.arranging.lock().await;
        let (old, new) = (self.settings(), settings.tidy()?);
        let saved = async {
            self.apply(&old, &new).await?;
            self.store.settings.put((), Some(new.clone())).await
        };
        if let Err(failure) = saved.await {
            self.apply(&new, &old).await.ok();
            return Err(failure);
        }
        if old.shortcut != new.shortcut {
            self.notice("shortcut", None, false);
        }
        if old.keep_history != new.keep_history {
            self.accounts().iter().for_each(|account| account.reconnect());
        }
        self.changed();
        Ok(())
    }

    async fn apply(&self, old: &Settings, new: &Settings) -> Result<()> {
        let (old, new) = (old.clone(), new.clone());
        self.with_shell(move |shell| {
            if old.shortcut != new.shortcut {
                shell.desktop.set_shortcut(new.shortcut.as_deref()).map_err(refused_shortcut)?;
            }
            if old.start_at_login != new.start_at_login {
                let refused = |why| Cause::System.because(format!("starting at login cannot be changed: {why}"));
                shell.desktop.set_start_at_login(new.start_at_login).map_err(refused)?;
            }
            Ok(())
        })
        .await?
    }
}

pub(crate) fn refused_shortcut(why: String) -> Failure {
    Cause::Shortcut.because(format!("the shortcut cannot be used ({why}). Choose another in Settings"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quiet(from: &str, to: &str) -> Result<Settings, Failure> {
        Settings { quiet_hours: Some(QuietHours { from: from.into(), to: to.into() }), ..Settings::default() }.tidy()
    }

    #[test]
    fn quiet_hours_are_local_and_may_span_midnight() {
        let zone = TimeZone::fixed(jiff::tz::offset(2));
        let at =
            |settings: &Settings, utc: &str| settings.is_quiet(format!("2027-01-04T{utc}Z").parse().unwrap(), &zone);
        let (night, lunch) = (quiet("22:00", " 7:00").unwrap(), quiet("12:00", "13:00").unwrap());
        assert_eq!(["19:59", "20:00", "04:59", "05:00"].map(|utc| at(&night, utc)), [false, true, true, false]);
        assert_eq!(["09:59", "10:00", "11:00"].map(|utc| at(&lunch, utc)), [false, true, false]);
    }

    #[test]
    fn quiet_hours_that_make_no_sense_are_refused() {
        assert!(quiet("25:00", "07:00").unwrap_err().message.contains("\"25:00\" is not a time of day"));
        assert!(quiet("07:00", "7:00").is_err());
    }
}
