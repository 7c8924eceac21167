//! Where a program finds its server and credential: the environment, or an agent's saved profile.

use std::{
    fmt, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use sayso_core::members::{AGENT_KEY_PREFIX, MEMBER_TOKEN_PREFIX};
use serde::{Deserialize, Serialize};

use crate::{Address, Client, Error, Result};

/// A server and a credential for it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub url: Address,
    pub token: String,
}

impl Profile {
    /// The profile that is used when none is named. The desktop app saves it.
    pub const DEFAULT: &str = "default";

    /// An agent's key: from the profile `name`, or else `SAYSO_TOKEN` and `SAYSO_URL`, or else the default profile.
    /// With none of them it is [`Error::Unconfigured`].
    pub fn for_agent(name: Option<&str>) -> Result<Self> {
        if let Some(name) = name {
            return Profiles::of_user()?.load(name)?.ok_or_else(|| {
                Error::Setup(format!("there is no profile {name:?}; `sayso profile list` shows the saved ones"))
            });
        }
        if let Some(profile) = Self::from_environment()? {
            return profile.of_agent("SAYSO_TOKEN");
        }
        match (Profiles::of_user()?.load(Self::DEFAULT)?, url_from_environment()?) {
            (saved, None) => saved.ok_or(Error::Unconfigured),
            // A saved key goes only to the server that it was saved for.
            (Some(saved), Some(url)) if saved.url == url => Ok(saved),
            _ => Err(Error::Setup("SAYSO_URL is set and SAYSO_TOKEN is not: set it to an agent's key".into())),
        }
    }

    /// A member's token. It comes from `SAYSO_TOKEN` and never from a file, which an agent could read too.
    pub fn for_member() -> Result<Self> {
        let how = "`sayso login INVITE` prints the variables to set";
        match Self::from_environment()? {
            Some(profile) if !profile.token.starts_with(AGENT_KEY_PREFIX) => Ok(profile),
            Some(_) => {
                Err(Error::Setup(format!("SAYSO_TOKEN is an agent's key, and this needs a member's token: {how}")))
            }
            None => Err(Error::Setup(format!("SAYSO_TOKEN is not set: {how}"))),
        }
    }

    /// Whatever `SAYSO_TOKEN` holds, for `SAYSO_URL` or else for this computer's server.
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(token) = variable("SAYSO_TOKEN") else { return Ok(None) };
        Ok(Some(Self { url: url_from_environment()?.map_or_else(|| Address::LOCAL.parse(), Ok)?, token }))
    }

    pub fn client(&self) -> Result<Client> {
        Client::anonymous(self.url.clone())?.with_token(&self.token)
    }

    fn of_agent(self, place: impl fmt::Display) -> Result<Self> {
        if self.token.trim().starts_with(MEMBER_TOKEN_PREFIX) {
            return Err(Error::Setup(format!(
                "{place} holds a member's token, and only an agent's key will do: `sayso agent create NAME` makes one"
            )));
        }
        Ok(self)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile").field("url", &self.url).finish_non_exhaustive()
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn url_from_environment() -> Result<Option<Address>> {
    variable("SAYSO_URL")
        .map(|url| url.parse().map_err(|error| Error::Setup(format!("SAYSO_URL: {error}"))))
        .transpose()
}

/// A folder of agents' profiles, each a TOML file that only its owner can read.
#[derive(Clone, Debug)]
pub struct Profiles {
    folder: PathBuf,
}

impl Profiles {
    /// `sayso/profiles` in the user's configuration folder.
    pub fn of_user() -> Result<Self> {
        let config =
            dirs::config_dir().ok_or_else(|| Error::Setup("there is no home folder to hold profiles".into()))?;
        Ok(Self::at(config.join("sayso").join("profiles")))
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let name = name.trim().to_lowercase();
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::Setup(format!("{name:?} cannot name a profile: use letters, digits, - and _")));
        }
        Ok(self.folder.join(name + ".toml"))
    }

    pub fn load(&self, name: &str) -> Result<Option<Profile>> {
        let path = self.path(name)?;
        let Some(text) = unless_missing(fs::read_to_string(&path)).map_err(cannot("read", &path))? else {
            return Ok(None);
        };
        // The parser's full message quotes the line, which may be the key.
        let profile: Profile =
            toml::from_str(&text).map_err(|error| cannot("read", &path)(io::Error::other(error.message())))?;
        profile.of_agent(path.display()).map(Some)
    }

    /// Saves or replaces a profile in one step, and returns its path. A member's token is refused.
    pub fn save(&self, name: &str, profile: &Profile) -> Result<PathBuf> {
        let (path, profile) = (self.path(name)?, profile.clone().of_agent("the profile")?);
        let write = || {
            fs::create_dir_all(&self.folder)?;
            // A temporary file is created readable by its owner alone.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(toml::to_string(&profile).map_err(io::Error::other)?.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(&path).map_err(io::Error::from)
        };
        write().map_err(cannot("write", &path))?;
        Ok(path)
    }

    /// Says whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool> {
        let path = self.path(name)?;
        Ok(unless_missing(fs::remove_file(&path)).map_err(cannot("remove", &path))?.is_some())
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let files = unless_missing(fs::read_dir(&self.folder)).map_err(cannot("read", &self.folder))?;
        let name = |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned());
        let mut names: Vec<_> = files.into_iter().flatten().flatten().filter_map(name).collect();
        names.sort();
        Ok(names)
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::Setup(format!("cannot {verb} {}: {error}", path.display()))
}
