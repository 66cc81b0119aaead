# The server as an image. docs/deployment.md says how to run it.
FROM condaforge/miniforge3 AS build
ENV STEELYARD_ENVIRONMENTS=/opt/steelyard
WORKDIR /source
COPY . .
# The program loads its libraries from the environment that built it, so those stay and the compiler goes.
RUN ./run --version \
 && rm -r /opt/steelyard/ccache \
 && cd /opt/steelyard/[0-9]* \
 && rm -rf bin include libexec lib/gcc lib/*.a share/cmake* ./*-conda-linux-gnu

FROM debian:stable-slim
COPY --from=build /opt/steelyard /opt/steelyard
COPY --from=build /source/build/steelyard /usr/local/bin/steelyard
USER 65534:65534
ENV STEELYARD_MODEL=/model
EXPOSE 8081
# It refuses to start without STEELYARD_SERVER_TOKEN or STEELYARD_API_KEYS.
ENTRYPOINT ["steelyard", "serve", "--host", "0.0.0.0"]
