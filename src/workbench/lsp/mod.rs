//! The language server. It answers messages, and neither reads a stream nor writes a file.

mod positions;
mod suggestions;

use std::collections::HashMap;
use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{self as requested, Request as _};
use lsp_types::{self as lsp, Url};
use positions::{Encoding, Text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::description;
use super::draft::{Draft, Owner};
use crate::call::Location;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::gate::Gate;
use crate::limits;
use crate::policy::entry::Entry;
use crate::policy::layout::Layout;
use crate::policy::scope::Scope;
use crate::policy::{Policy, short};
use crate::store::service::Service;

pub struct Server {
    service: Service,
    here: Location,
    encoding: Encoding,
    documents: HashMap<Url, Document>,
    pub is_shut_down: bool,
}

/// A file that is open in the editor.
struct Document {
    text: Text,
    owner: Owner,
    problems: Vec<Diagnostic>,
    /// `None` while the text does not load.
    draft: Option<Draft>,
}

type Answer = Result<Value, (ErrorCode, String)>;

fn parameters<P: DeserializeOwned>(value: Value) -> Result<P, (ErrorCode, String)> {
    serde_json::from_value(value).map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))
}

fn answer(value: impl Serialize) -> Answer {
    serde_json::to_value(value).map_err(|cause| (ErrorCode::InternalError, cause.to_string()))
}

impl Server {
    pub fn new(service: Service, here: Location) -> Self {
        Self {
            service,
            here,
            encoding: Encoding::Utf16,
            documents: HashMap::new(),
            is_shut_down: false,
        }
    }

    /// The messages to send back.
    pub fn handle(&mut self, message: Message) -> Vec<Message> {
        match message {
            Message::Request(request) => {
                let id = request.id.clone();
                vec![Message::Response(match self.request(request) {
                    Ok(result) => Response::new_ok(id, result),
                    Err((code, cause)) => Response::new_err(id, code as i32, cause),
                })]
            }
            Message::Notification(notification) => {
                self.notification(notification).unwrap_or_default()
            }
            Message::Response(_) => Vec::new(),
        }
    }

    fn request(&mut self, request: Request) -> Answer {
        match request.method.as_str() {
            _ if self.is_shut_down => Err((
                ErrorCode::InvalidRequest,
                "the server has been shut down".to_owned(),
            )),
            requested::Initialize::METHOD => Ok(self.initialize(&request.params)),
            requested::Shutdown::METHOD => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            requested::HoverRequest::METHOD => answer(self.hover(&parameters(request.params)?)),
            requested::Completion::METHOD => answer(self.complete(&parameters(request.params)?)),
            requested::CodeActionRequest::METHOD => {
                answer(self.fixes(&parameters(request.params)?).unwrap_or_default())
            }
            other => Err((
                ErrorCode::MethodNotFound,
                format!("`{other}` is not supported"),
            )),
        }
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        let offered = parameters
            .pointer("/capabilities/general/positionEncodings")
            .and_then(Value::as_array);
        let mut known = offered
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .filter_map(Encoding::named);
        self.encoding = known.next().unwrap_or(Encoding::Utf16);
        json!({
            "serverInfo": {"name": "callgate", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QUICKFIX]},
                "completionProvider": {"triggerCharacters": ["(", "'", "@", "[", "/", " "]},
            },
        })
    }

    fn notification(&mut self, notification: Notification) -> Option<Vec<Message>> {
        let Notification { method, params } = notification;
        match method.as_str() {
            notified::DidOpenTextDocument::METHOD => {
                let opened = parameters::<lsp::DidOpenTextDocumentParams>(params)
                    .ok()?
                    .text_document;
                Some(vec![self.examine(opened.uri, &opened.text)])
            }
            notified::DidChangeTextDocument::METHOD => {
                let changed: lsp::DidChangeTextDocumentParams = parameters(params).ok()?;
                let uri = changed.text_document.uri;
                let mut text = self.documents.get(&uri)?.text.whole.clone();
                for change in changed.content_changes {
                    text = match change.range {
                        Some(range) => {
                            Text::new(&text, self.encoding).replaced(range, &change.text)
                        }
                        None => change.text,
                    };
                }
                Some(vec![self.examine(uri, &text)])
            }
            // A saved file may be one that the others use.
            notified::DidSaveTextDocument::METHOD => {
                let open: Vec<_> = self
                    .documents
                    .iter()
                    .map(|(uri, document)| (uri.clone(), document.text.whole.clone()))
                    .collect();
                Some(
                    open.into_iter()
                        .map(|(uri, text)| self.examine(uri, &text))
                        .collect(),
                )
            }
            notified::DidCloseTextDocument::METHOD => {
                let uri = parameters::<lsp::DidCloseTextDocumentParams>(params)
                    .ok()?
                    .text_document
                    .uri;
                self.documents.remove(&uri);
                Some(vec![published(uri, Vec::new())])
            }
            _ => None,
        }
    }

    fn examine(&mut self, uri: Url, text: &str) -> Message {
        let path = uri
            .to_file_path()
            .unwrap_or_else(|()| PathBuf::from(crate::store::FILE));
        let owner = match self.documents.get(&uri) {
            Some(document) => document.owner,
            None => Owner::of(&path, &mut self.service),
        };
        let loaded = if text.len() > limits::FILE_BYTES {
            Err(crate::error::Error::new(format!(
                "the file is past the limit of {} MiB",
                limits::FILE_BYTES >> 20
            )))
        } else {
            Draft::load(text, &path, owner, &self.service, &self.here)
        };
        let mut problems = match &loaded {
            Ok(draft) => draft.problems(),
            Err(error) => error.diagnostics().cloned().collect(),
        };
        // An error in a used file is shown at the top, with its own place.
        for problem in problems
            .iter_mut()
            .filter(|problem| problem.file.as_ref().is_some_and(|file| *file != path))
        {
            *problem = Diagnostic::new(
                None,
                problem.severity,
                problem.code,
                problem.place() + &problem.message,
            );
        }
        let document = Document {
            text: Text::new(text, self.encoding),
            owner,
            problems,
            draft: loaded.ok(),
        };
        let diagnostics = document
            .problems
            .iter()
            .map(|problem| document.for_the_editor(problem))
            .collect();
        self.documents.insert(uri.clone(), document);
        published(uri, diagnostics)
    }

    fn hover(&self, at: &lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
        let document = self.documents.get(&at.text_document.uri)?;
        let (span, value) = document.description_at(document.text.position(at.position))?;
        let contents = lsp::HoverContents::Markup(lsp::MarkupContent {
            kind: lsp::MarkupKind::PlainText,
            value,
        });
        Some(lsp::Hover {
            contents,
            range: Some(document.text.range(span)),
        })
    }

    fn complete(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<Vec<lsp::CompletionItem>> {
        let document = self.documents.get(&at.text_document.uri)?;
        let gate = match &document.draft {
            Some(draft) => draft.gate.clone(),
            None => self
                .service
                .base()
                .unwrap_or_else(|_| Gate::new(Policy::default())),
        };
        let cursor = document.text.position(at.position);
        let lines = document.text.lines_up_to(cursor);
        let found = suggestions::at_the_end_of(
            &lines,
            document.owner,
            gate.catalog(),
            &gate.view(&self.here),
        );
        let start = cursor.column.saturating_sub(found.word.chars().count());
        let range = document
            .text
            .range(Span::on_line(cursor.line, start, cursor.column));
        let item = |choice: String| lsp::CompletionItem {
            label: choice.trim_end_matches([' ', ':', '\'', '"']).to_owned(),
            filter_text: Some(choice.clone()),
            text_edit: Some(lsp::TextEdit::new(range, choice).into()),
            ..Default::default()
        };
        Some(found.choices.into_iter().map(item).collect())
    }

    fn fixes(&self, wanted: &lsp::CodeActionParams) -> Option<Vec<lsp::CodeAction>> {
        let uri = &wanted.text_document.uri;
        let document = self.documents.get(uri)?;
        let lines = wanted.range.start.line..=wanted.range.end.line;
        let mut actions = Vec::new();
        for problem in &document.problems {
            let Some(span) = problem
                .span()
                .filter(|span| lines.contains(&document.text.range(*span).start.line))
            else {
                continue;
            };
            for fix in &problem.fixes {
                let edit = lsp::TextEdit::new(
                    document.text.range(fix.span.unwrap_or(span)),
                    fix.text.clone(),
                );
                actions.push(lsp::CodeAction {
                    title: format!("Write {}", fix.title),
                    kind: Some(lsp::CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![document.for_the_editor(problem)]),
                    edit: Some(lsp::WorkspaceEdit::new(HashMap::from([(
                        uri.clone(),
                        vec![edit],
                    )]))),
                    ..Default::default()
                });
            }
        }
        Some(actions)
    }
}

fn published(uri: Url, diagnostics: Vec<lsp::Diagnostic>) -> Message {
    let parameters = lsp::PublishDiagnosticsParams::new(uri, diagnostics, None);
    Notification::new(notified::PublishDiagnostics::METHOD.to_owned(), parameters).into()
}

impl Document {
    fn for_the_editor(&self, problem: &Diagnostic) -> lsp::Diagnostic {
        let without_the_line = Diagnostic {
            spot: None,
            file: None,
            ..problem.clone()
        };
        lsp::Diagnostic {
            range: self
                .text
                .range(problem.span().unwrap_or(Span::on_line(1, 0, 0))),
            severity: Some(match problem.severity {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Note => lsp::DiagnosticSeverity::INFORMATION,
            }),
            code: Some(lsp::NumberOrString::String(problem.code.to_owned())),
            source: Some("callgate".to_owned()),
            message: without_the_line.to_string(),
            ..Default::default()
        }
    }

    /// While the file has an error, a rule is read by itself.
    fn description_at(&self, at: crate::diagnostic::Position) -> Option<(Span, String)> {
        if let Some(draft) = &self.draft {
            let is_here = |entry: &Entry| {
                entry.span().is_some_and(|span| span.contains(at))
                    && entry.is_from(&draft.policy.source)
            };
            let entry = draft.policy.entries().find(|entry| is_here(entry))?;
            let scope = if entry.scope == Scope::default() {
                String::new()
            } else {
                format!(" ({})", entry.scope)
            };
            return Some((entry.span()?, description::of(entry, &draft.gate) + &scope));
        }
        let gate = Gate::new(Policy::default());
        let layout = Layout::read(crate::input::without_bom(&self.text.whole)).ok()?;
        let lists = ["rules", "grants"]
            .into_iter()
            .filter_map(|key| layout.section(key));
        for key in lists
            .flat_map(|list| &list.items)
            .flat_map(|item| &item.keys)
        {
            if let Some(text) = key.values.iter().find(|value| value.span.contains(at)) {
                let verdict = key.name.text.parse().ok()?;
                let rule = short::read(&text.text, verdict, gate.catalog())
                    .ok()?
                    .pop()?;
                return Some((
                    text.span,
                    description::of(
                        &Entry::new(verdict, rule, Scope::default(), gate.catalog()),
                        &gate,
                    ),
                ));
            }
        }
        None
    }
}
