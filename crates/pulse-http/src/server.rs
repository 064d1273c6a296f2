//! The accept loop, with graceful shutdown.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use crate::connections::{Connection, Connections};
use crate::{Gate, WhenFull};

const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub max_connections: usize,
    pub when_full: WhenFull,
    pub header_timeout: Duration,
    /// `None` keeps hyper's default of about 400 KiB.
    pub max_header_bytes: Option<usize>,
}

/// How a server stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drain {
    Clean,
    /// A request was still unfinished when the shutdown timed out.
    Forced,
}

/// A port on 127.0.0.1.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Port 0 picks a free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: socket.local_addr()?, socket })
    }

    /// The URL of `path` on this server.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Serves until `stop` is cancelled, then gives unfinished requests a second to complete.
    pub async fn serve(
        self,
        gate: Gate,
        routes: Router,
        limits: Limits,
        stop: &CancellationToken,
    ) -> Drain {
        let (gate, graceful) = (Arc::new(gate), GracefulShutdown::new());
        let mut connections = Connections::new(limits.max_connections, limits.when_full);
        let mut protocol = http1::Builder::new();
        protocol.timer(TokioTimer::new()).header_read_timeout(limits.header_timeout);
        if let Some(bytes) = limits.max_header_bytes {
            protocol.max_buf_size(bytes);
        }

        while let Some((stream, connection)) =
            stop.run_until_cancelled(self.accept(&mut connections)).await
        {
            let (gate, routes) = (gate.clone(), TowerToHyperService::new(routes.clone()));
            let evicted = connection.evicted.clone();
            let service = service_fn(move |mut request: Request<Incoming>| {
                request.extensions_mut().insert(connection.clone());
                let reject = gate.reject;
                let admitted = gate.check(&request).map(|()| routes.call(request));
                async move {
                    match admitted {
                        Ok(response) => response.await,
                        Err(rejection) => Ok(reject(rejection)),
                    }
                }
            });
            let serving = graceful.watch(protocol.serve_connection(TokioIo::new(stream), service));
            // A connection's error affects only its own client, so it is ignored.
            tokio::spawn(async move { evicted.run_until_cancelled(serving).await });
        }

        drop(self.socket);
        match tokio::time::timeout(DRAIN_TIMEOUT, graceful.shutdown()).await {
            Ok(()) => Drain::Clean,
            Err(_) => Drain::Forced,
        }
    }

    async fn accept(&self, connections: &mut Connections) -> (TcpStream, Arc<Connection>) {
        loop {
            let Ok((stream, _)) = self.socket.accept().await else {
                // Most likely out of file descriptors, which closing connections will free.
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            };
            if let Some(connection) = connections.admit().await {
                let _ = stream.set_nodelay(true);
                return (stream, connection);
            }
        }
    }
}
